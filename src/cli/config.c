/* `trestle config`: standard output gets what is to be pasted, and nothing else. */
#include "base/error.h"
#include "cli/command.h"
#include "cli/target.h"
#include "clients/paste.h"

#include <stdio.h>
#include <string.h>

static gboolean
print_command(const TrClient *client, const TrLaunch *launch, const char *shell_name,
              GPtrArray *notes, GError **error)
{
    TrShell shell = TR_SHELL_SH;
    if (!tr_shell_parse(shell_name, &shell, error))
        return FALSE;
    g_autofree char *line = tr_paste_command(client, launch, shell, notes, error);
    if (line == NULL)
        return FALSE;
    fprintf(stderr, "%s\n", _("Run this once in a terminal."));
    puts(line);
    return TRUE;
}

static gboolean
print_entry(const TrClient *client, const TrLaunch *launch, GPtrArray *notes, GError **error)
{
    g_autofree char *entry = tr_paste_entry(client, launch, notes, error);
    if (entry == NULL)
        return FALSE;
    g_autofree char *hint = tr_client_paste_hint(client, launch->os);
    fprintf(stderr, "%s\n", hint);
    fputs(entry, stdout);
    if (client->has_dialog) {
        g_autofree char *fields = tr_paste_dialog(client, launch, error);
        if (fields == NULL)
            return FALSE;
        fflush(stdout);
        fprintf(stderr, "%s\n%s", _("Or fill in the Add MCP Server dialog:"), fields);
    }
    return TRUE;
}

/* The option parser made the path absolute for this system, which is wrong for another. */
static void
restore_foreign_path(TrSource *source, char **typed)
{
    for (; source->workspace != NULL && *typed != NULL; typed++) {
        const char *value = g_str_equal(*typed, "--workspace")         ? typed[1]
                            : g_str_has_prefix(*typed, "--workspace=") ? strchr(*typed, '=') + 1
                                                                       : NULL;
        if (value != NULL && g_regex_match_simple("^([A-Za-z]:|[/\\\\])", value, G_REGEX_RAW, 0)) {
            g_free(source->workspace);
            source->workspace = g_strdup(value);
        }
    }
}

gboolean
tr_command_config(char ***args, GError **error)
{
    g_auto(TrSource) source = {0};
    g_autofree char *os_name = NULL;
    g_autofree char *shell = NULL;
    g_autofree char *command = NULL;
    const GOptionEntry entries[] = {
        {"os", 0, 0, G_OPTION_ARG_FILENAME, &os_name, N_("Write it for linux, macos or windows"),
         N_("OS")},
        {"shell", 0, 0, G_OPTION_ARG_FILENAME, &shell,
         N_("Print the client's own add command, for sh, fish, powershell or cmd"), N_("SHELL")},
        {"command", 0, 0, G_OPTION_ARG_FILENAME, &command,
         N_("Start this program instead of the running one"), N_("PATH")},
        {0},
    };
    g_auto(GStrv) typed = g_strdupv(*args);
    if (!tr_command_parse(args, _("CLIENT"), _("Prints the entry that connects an AI client."),
                          entries, &source, 1, error))
        return FALSE;
    const TrClient *client = tr_client_lookup((*args)[1], error);
    TrOs os = TR_OS_RUNNING;
    if (client == NULL || (os_name != NULL && !tr_os_parse(os_name, &os, error)))
        return FALSE;
    if (os != TR_OS_RUNNING)
        restore_foreign_path(&source, typed);

    g_auto(GStrv) words = tr_source_to_args(&source);
    g_autoptr(TrLaunch) launch = tr_launch_new((const char *const *)words, os, command, error);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    if (launch == NULL || !(shell != NULL ? print_command(client, launch, shell, notes, error)
                                          : print_entry(client, launch, notes, error)))
        return FALSE;
    gboolean is_guess = os != TR_OS_RUNNING && command == NULL;
    if (is_guess && os == TR_OS_WINDOWS)
        /* TRANSLATORS: keep USERNAME as it is. */
        g_ptr_array_add(notes, g_strdup(_("In the program's path, replace USERNAME with the name "
                                          "of your folder in C:\\Users, or give --command.")));
    else if (is_guess)
        g_ptr_array_add(notes, g_strdup(_("The program's path is that of the usual package. If "
                                          "Trestle is elsewhere there, give --command.")));
    tr_print_notes(notes);
    return TRUE;
}
