/* The AI clients view. */
#include "settings/api.h"

#include "clients/paste.h"
#include "clients/status.h"
#include "connections/catalogs.h"
#include "workspace/workspace.h"

/* The page's choices, and the SOURCE options that each stands for. */
typedef struct {
    const char *kind;
    const char *flag;
    const char *option; /* takes the call's "value" */
} Source;

static const Source sources[] = {
    {"usual"},
    {"desktop", "--desktop"},
    {"demo", "--demo"},
    {"file", NULL, "--workspace"},
    {"connection", NULL, "--connection"},
    {"workbench", "--workbench", "--connection"},
};

static const Source *
read_source(TrApiCall *call, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
        if (g_str_equal(sources[i].kind, tr_api_text(call, "source")))
            return &sources[i];
    return tr_fail_null(error, TR_ERROR_INVALID, _("Choose what the client should reach."));
}

static TrLaunch *
read_launch(TrApiCall *call, GError **error)
{
    const Source *source = read_source(call, error);
    if (source == NULL)
        return NULL;

    const char *value = tr_api_text(call, "value");
    gboolean is_file = g_strcmp0(source->option, "--workspace") == 0;
    call->field = is_file ? "file" : "connection";
    if (is_file && (!g_path_is_absolute(value) || !g_file_test(value, G_FILE_TEST_IS_REGULAR)))
        return tr_fail_null(error, TR_ERROR_INVALID,
                            _("Give the full path of ERD Builder Pro's data.db file."));
    if (source->option != NULL && *value == '\0')
        return tr_fail_null(error, TR_ERROR_INVALID, _("Save a connection first."));
    call->field = NULL;

    const char *words[] = {source->flag, source->option, source->option ? value : NULL, NULL};
    return tr_launch_new(words[0] != NULL ? words : words + 1, TR_OS_RUNNING, NULL, error);
}

/* Tells the page which of its choices an entry's @words stand for, if any does. */
static void
write_source(const char *const *words, GString *out)
{
    for (gsize i = 0; words != NULL && i < G_N_ELEMENTS(sources); i++) {
        const char *const *word = words;
        const char *value = NULL;
        if (sources[i].flag != NULL && g_strcmp0(*word++, sources[i].flag) != 0)
            continue;
        if (sources[i].option != NULL &&
            (g_strcmp0(*word++, sources[i].option) != 0 || (value = *word++) == NULL))
            continue;
        if (*word == NULL) {
            tr_json_string(out, "source", sources[i].kind);
            tr_json_string(out, "value", value);
        }
    }
}

static void
write_client(const TrClient *client, gboolean found, GString *out)
{
    tr_json_begin_object(out, NULL);
    tr_json_string(out, "id", client->id);
    tr_json_string(out, "label", client->label);
    tr_json_bool(out, "found", found);
    tr_json_bool(out, "has_file", tr_client_has_file(client, FALSE));
    gboolean described = FALSE;
    for (const char *const *name = tr_launch_entry_names; found && *name != NULL; name++) {
        g_autoptr(TrEntryStatus) status =
            tr_entry_status(&(TrTarget){.client = client}, *name, NULL, NULL);
        if (status == NULL || status->argv == NULL)
            continue;
        gboolean is_workbench = !g_str_equal(*name, tr_launch_entry_name(NULL));
        tr_json_bool(out, is_workbench ? "has_workbench" : "has_entry", TRUE);
        if (described)
            continue;
        described = TRUE;
        tr_json_string(out, "state", tr_entry_state_name(status->state));
        write_source(tr_launch_find_source((const char *const *)status->argv), out);
    }
    tr_json_end_object(out);
}

static const char *
suggest_source(void)
{
    if (tr_workspace_exists(TR_APP_CLI))
        return "usual";
    if (tr_workspace_exists(TR_APP_DESKTOP))
        return "desktop";
    g_autoptr(TrCatalogs) catalogs = tr_catalogs_new();
    tr_catalogs_add_saved(catalogs);
    g_autoptr(GPtrArray) connections = tr_catalogs_list(catalogs, NULL);
    return connections->len > 0 ? "usual" : "demo";
}

gboolean
tr_api_list_clients(TrApiCall *call, GError **error)
{
    tr_json_string(call->out, "source", suggest_source());
    tr_json_string(call->out, "shell", TR_OS_RUNNING == TR_OS_WINDOWS ? "powershell" : "sh");
    tr_json_begin_array(call->out, "clients");
    for (const TrClient *client = tr_clients; client->id != NULL; client++)
        write_client(client, tr_client_is_found(client), call->out);
    tr_json_end_array(call->out);
    return TRUE;
}

/* Writes {"text":...}, or {"error":...} when the text could not be made. Takes both. */
static void
write_pasted(GString *out, const char *key, char *text, GError **error)
{
    tr_json_begin_object(out, key);
    tr_json_string(out, text != NULL ? "text" : "error", text != NULL ? text : (*error)->message);
    tr_json_end_object(out);
    g_free(text);
    g_clear_error(error);
}

static gboolean
has_note(GPtrArray *notes, const char *note)
{
    return g_ptr_array_find_with_equal_func(notes, note, g_str_equal, NULL);
}

/* An add command forwards fewer variables than the entry, so it has notes beyond @entry_notes. */
static void
write_command(GString *out, const TrClient *client, const TrLaunch *launch, TrShell shell,
              GPtrArray *entry_notes)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    GError *cause = NULL;
    write_pasted(out, "command", tr_paste_command(client, launch, shell, notes, &cause), &cause);
    tr_json_begin_array(out, "command_notes");
    for (guint i = 0; i < notes->len; i++)
        if (!has_note(entry_notes, notes->pdata[i]))
            tr_json_string(out, NULL, notes->pdata[i]);
    tr_json_end_array(out);
}

gboolean
tr_api_show_client(TrApiCall *call, GError **error)
{
    const TrClient *client = tr_client_lookup(tr_api_text(call, "client"), error);
    g_autoptr(TrLaunch) launch = client != NULL ? read_launch(call, error) : NULL;
    TrShell shell = TR_SHELL_SH;
    if (launch == NULL || !tr_shell_parse(tr_api_text(call, "shell"), &shell, error))
        return FALSE;

    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *hint = tr_client_paste_hint(client, TR_OS_RUNNING);
    GError *cause = NULL;
    tr_json_string(call->out, "hint", hint);
    write_pasted(call->out, "entry", tr_paste_entry(client, launch, notes, &cause), &cause);
    if (client->add_command != NULL)
        write_command(call->out, client, launch, shell, notes);
    if (client->has_dialog)
        write_pasted(call->out, "dialog", tr_paste_dialog(client, launch, &cause), &cause);

    g_autoptr(TrEntryStatus) status =
        tr_entry_status(&(TrTarget){.client = client}, launch->name, launch, NULL);
    if (status != NULL) {
        tr_api_write_status(call->out, "status", status, tr_entry_state_label(status->state));
        for (guint i = 0; status->notes != NULL && i < status->notes->len; i++)
            if (!has_note(notes, status->notes->pdata[i]))
                g_ptr_array_add(notes, g_strdup(status->notes->pdata[i]));
    }
    tr_api_write_notes(call, notes);
    return TRUE;
}

static TrChange *
plan_change(TrApiCall *call, GError **error)
{
    const TrTarget target = {.client = tr_client_lookup(tr_api_text(call, "client"), error)};
    if (target.client == NULL)
        return NULL;
    /* An entry can be removed when its connection or file is gone. */
    if (tr_json_get_bool(call->in, "remove", FALSE)) {
        const Source *source = read_source(call, error);
        if (source == NULL)
            return NULL;
        const char *name = tr_launch_entry_name((const char *[]){source->flag, NULL});
        return tr_change_plan_removal(&target, name, error);
    }
    g_autoptr(TrLaunch) launch = read_launch(call, error);
    return launch != NULL ? tr_change_plan_install(&target, launch, error) : NULL;
}

gboolean
tr_api_preview_change(TrApiCall *call, GError **error)
{
    g_autoptr(TrChange) change = plan_change(call, error);
    if (change == NULL)
        return FALSE;
    tr_json_string(call->out, "path", change->path);
    tr_json_string(call->out, "preview", change->preview != NULL ? change->preview : "");
    tr_api_write_notes(call, change->notes);
    return TRUE;
}

gboolean
tr_api_apply_change(TrApiCall *call, GError **error)
{
    g_autoptr(TrChange) change = plan_change(call, error);
    if (change == NULL)
        return FALSE;
    if (!g_str_equal(change->preview != NULL ? change->preview : "", tr_api_text(call, "preview")))
        return tr_fail(
            error, TR_ERROR_CONFLICT,
            _("The entry changed after this preview was made. Close it, and look at the new one."));
    return tr_change_apply(change, error);
}
