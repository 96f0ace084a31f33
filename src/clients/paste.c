#include "clients/paste.h"

#include "base/error.h"
#include "clients/edit/write.h"
#include "clients/entry.h"
#include "clients/preview.h"

char *
tr_paste_entry(const TrClient *client, const TrLaunch *launch, GPtrArray *notes, GError **error)
{
    g_autoptr(TrNode) entry = tr_entry_build(client, launch, NULL, error);
    if (entry == NULL)
        return NULL;
    tr_entry_advise(client, launch, entry, notes);
    return tr_preview_file(client, entry);
}

static void
fill_in(GStrvBuilder *words, const char *word, const TrLaunch *launch, TrNode *entry)
{
    if (g_str_equal(word, "NAME")) {
        g_strv_builder_add(words, launch->name);
    } else if (g_str_equal(word, "ENV")) {
        for (char **setting = launch->env; *setting != NULL; setting++)
            g_strv_builder_add_many(words, "--env", *setting, NULL);
    } else if (g_str_equal(word, "COMMAND")) {
        g_strv_builder_add(words, launch->argv[0]);
    } else if (g_str_equal(word, "ARGS")) {
        g_strv_builder_addv(words, (const char **)launch->argv + 1);
    } else if (g_str_equal(word, "JSON")) {
        g_autoptr(GString) json = g_string_new(NULL);
        tr_node_put_string(entry, "name", launch->name);
        tr_write_value(json, TR_FORMAT_JSON, entry);
        g_strv_builder_add(words, json->str);
    } else {
        g_strv_builder_add(words, word);
    }
}

char *
tr_paste_command(const TrClient *client, const TrLaunch *launch, TrShell shell, GPtrArray *notes,
                 GError **error)
{
    if (client->add_command == NULL)
        return tr_fail_null(error, TR_ERROR_USAGE,
                            _("%s has no command that adds a server. Leave out --shell."),
                            client->label);
    if (*launch->env != NULL && !g_regex_match_simple("ENV|JSON", client->add_command, 0, 0))
        return tr_fail_null(error, TR_ERROR_REFUSED,
                            _("The add command of %s cannot set the variables that this "
                              "installation needs. Use `trestle install %s`."),
                            client->label, client->id);
    /* No add command forwards variables, so this is the entry that it makes. */
    TrLaunch bare = *launch;
    bare.needed = bare.optional = (char *[]){NULL};
    g_autoptr(TrNode) entry = tr_entry_build(client, &bare, NULL, error);
    if (entry == NULL)
        return NULL;
    /* The client writes the file this way, without the escape that we would use. */
    for (char **word = launch->argv; *word != NULL; word++)
        if (tr_entry_would_expand(client, *word, error))
            return NULL;

    g_auto(GStrv) pattern = g_strsplit(client->add_command, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **word = pattern; *word != NULL; word++)
        fill_in(builder, *word, launch, entry);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    char *line = tr_shell_join(shell, (const char *const *)words, error);
    if (line != NULL)
        tr_entry_advise(client, launch, entry, notes);
    return line;
}

char *
tr_paste_dialog(const TrClient *client, const TrLaunch *launch, GError **error)
{
    g_autoptr(TrNode) entry = tr_entry_build(client, launch, NULL, error);
    if (entry == NULL)
        return NULL;
    const TrNode *variables = tr_node_get(entry, "env");
    g_autoptr(GString) env = g_string_new(NULL);
    for (guint i = 0; variables != NULL && i < tr_node_count(variables); i++) {
        const TrNode *variable = tr_node_child(variables, i);
        g_string_append_printf(env, "%s%s=%s", i > 0 ? "\n" : "", variable->key, variable->text);
    }
    /* The form splits its Args at spaces. */
    g_autofree char *args = tr_shell_join(TR_SHELL_SH, (const char *const *)launch->argv + 1, NULL);
    return g_strdup_printf("Name: %s\nTransport: stdio\nCommand: %s\nArgs: %s\nEnvironment: %s\n",
                           launch->name, launch->argv[0],
                           args != NULL ? args : _("(cannot be typed; use the file)"),
                           env->len > 0 ? env->str : _("(leave empty)"));
}
