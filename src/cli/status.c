/* `trestle status`. */
#include "clients/status.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "cli/command.h"
#include "cli/target.h"

#include <stdio.h>

typedef struct {
    const TrLaunch *launch; /* NULL when no SOURCE was given */
    GString *json;          /* NULL for text */
    guint rows;
} Report;

static void
write_json(GString *out, const TrTarget *target, const char *name, const TrEntryStatus *status)
{
    tr_json_begin_object(out, NULL);
    tr_json_string(out, "client", target->client->id);
    tr_json_string(out, "scope", target->file ? "file" : target->project ? "project" : "user");
    tr_json_string(out, "name", name);
    tr_json_string(out, "path", status->path);
    tr_json_string(out, "status", tr_entry_state_name(status->state));
    tr_json_string(out, "detail", status->detail);
    tr_json_begin_array(out, "notes");
    for (guint i = 0; i < status->notes->len; i++)
        tr_json_string(out, NULL, g_ptr_array_index(status->notes, i));
    tr_json_end_array(out);
    tr_json_end_object(out);
}

static void
print_row(const TrTarget *target, const char *name, const TrEntryStatus *status)
{
    const char *label = tr_entry_state_label(status->state);
    int padding = MAX(17 - (int)g_utf8_strlen(label, -1), 1);
    printf("%-15s %-18s %s%*s%s\n", target->client->id, name, label, padding, "", status->path);
    if (status->detail != NULL)
        printf("  %s\n", status->detail);
    for (guint i = 0; i < status->notes->len; i++)
        printf("  %s\n", (const char *)g_ptr_array_index(status->notes, i));
}

/* Only the first name gets a row for being absent, and only with @show_absent. */
static gboolean
report_target(Report *report, const TrTarget *target, gboolean show_absent, GError **error)
{
    const char *const chosen[] = {report->launch ? report->launch->name : NULL, NULL};
    for (const char *const *name = *chosen ? chosen : tr_launch_entry_names; *name; name++) {
        g_autoptr(TrEntryStatus) status = tr_entry_status(target, *name, report->launch, error);
        if (status == NULL)
            return FALSE;
        if (status->state != TR_ENTRY_ABSENT || show_absent) {
            report->rows++;
            if (report->json != NULL)
                write_json(report->json, target, *name, status);
            else
                print_row(target, *name, status);
        }
        if (status->state == TR_ENTRY_INVALID)
            break;
        show_absent = FALSE;
    }
    return TRUE;
}

/* The project's file is shown beside the user's when it has something to say. */
static gboolean
report_client(Report *report, const TrTarget *target, gboolean show_absent, GError **error)
{
    if (!report_target(report, target, show_absent, error))
        return FALSE;
    if (target->project != NULL || target->file != NULL ||
        !tr_client_has_file(target->client, TRUE))
        return TRUE;
    g_autofree char *folder = g_get_current_dir();
    TrTarget project = {target->client, folder};
    g_autofree char *user_path = tr_target_path(target, NULL);
    g_autofree char *project_path = tr_target_path(&project, NULL);
    return g_str_equal(user_path, project_path) || report_target(report, &project, FALSE, error);
}

static gboolean
report_chosen(Report *report, const char *id, TrTargetOptions *options, GError **error)
{
    TrTarget target;
    if (id != NULL || options->file != NULL)
        return tr_target_choose(&target, id, options, error) &&
               report_client(report, &target, TRUE, error);
    for (const TrClient *client = tr_clients; client->id != NULL; client++)
        if (tr_client_has_file(client, options->project) &&
            !(tr_target_choose(&target, client->id, options, error) &&
              report_client(report, &target, tr_client_is_found(client), error)))
            return FALSE;
    return TRUE;
}

gboolean
tr_command_status(char ***args, GError **error)
{
    g_auto(TrSource) source = {0};
    g_auto(TrTargetOptions) options = {0};
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        TR_TARGET_OPTION_ENTRIES(options),
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print JSON")},
        {0},
    };
    if (!tr_command_parse(args, _("[CLIENT]"),
                          _("Shows Trestle's entries in the files of AI clients. With a source, "
                            "compares them with the entry for that source."),
                          entries, &source, 1, error))
        return FALSE;

    g_auto(GStrv) words = tr_source_to_args(&source);
    g_autoptr(TrLaunch) launch = NULL;
    if (*words != NULL &&
        (launch = tr_launch_new((const char *const *)words, TR_OS_RUNNING, NULL, error)) == NULL)
        return FALSE;
    g_autoptr(GString) json = as_json ? g_string_new("[") : NULL;
    Report report = {launch, json};
    if (!report_chosen(&report, (*args)[1], &options, error))
        return FALSE;
    if (as_json)
        printf("%s]\n", json->str);
    else if (report.rows == 0)
        puts(_("No AI client was found on this machine."));
    return TRUE;
}
