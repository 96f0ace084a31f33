/* `trestle install` and `trestle uninstall`. */
#include "base/error.h"
#include "cli/command.h"
#include "cli/target.h"

#include <stdio.h>

typedef struct {
    TrSource source;
    TrTargetOptions target;
    gboolean dry_run;
    GStrv source_words;
} Request;

static void
request_clear(Request *request)
{
    tr_source_clear(&request->source);
    tr_target_options_clear(&request->target);
    g_strfreev(request->source_words);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static gboolean
parse(Request *request, char ***args, const char *summary, GError **error)
{
    const GOptionEntry entries[] = {
        TR_TARGET_OPTION_ENTRIES(request->target),
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &request->dry_run,
         N_("Show the change, and write nothing")},
        {0},
    };
    if (!tr_command_parse(args, _("CLIENT"), summary, entries, &request->source, 1, error))
        return FALSE;
    request->source_words = tr_source_to_args(&request->source);
    return TRUE;
}

static void
list_clients(void)
{
    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(GString) others = g_string_new(NULL);
    for (const TrClient *client = tr_clients; client->id != NULL; client++) {
        if (tr_client_is_found(client))
            g_string_append_printf(found, "  %-16s trestle %s %s\n", client->label,
                                   tr_client_has_file(client, FALSE) ? "install" : "config",
                                   client->id);
        else
            g_string_append_printf(others, "%s%s", others->len > 0 ? ", " : "", client->id);
    }
    if (found->len > 0)
        printf("%s\n%s",
               _("These AI clients are on this machine. To connect one, run its command:"),
               found->str);
    else
        puts(_("No AI client was found on this machine."));
    printf(_("Trestle also knows: %s.\n"), others->str);
}

static void
print_outcome(const TrChange *change, const TrClient *client, const char *name)
{
    if (change->kind == TR_CHANGE_ADD)
        printf(_("Added “%s” to %s.\n"), name, change->path);
    else if (change->kind == TR_CHANGE_UPDATE)
        printf(_("Updated “%s” in %s.\n"), name, change->path);
    else
        printf(_("Removed “%s” from %s.\n"), name, change->path);
    if (change->backup != NULL)
        printf(_("The file as it was is kept in %s.\n"), change->backup);
    printf(_("Restart %s for the change to take effect.\n"), client->label);
}

static gboolean
carry_out(TrChange *change, const TrClient *client, const char *name, gboolean dry_run,
          GError **error)
{
    if (!dry_run && !tr_change_apply(change, error))
        return FALSE;
    fputs(change->preview, stdout);
    if (dry_run)
        printf(_("This would change %s. Nothing was written.\n"), change->path);
    else
        print_outcome(change, client, name);
    return TRUE;
}

gboolean
tr_command_install(char ***args, GError **error)
{
    g_auto(Request) request = {0};
    if (!parse(&request, args,
               _("Adds Trestle to an AI client's file, or updates it there. Without a client, "
                 "lists those on this machine."),
               error))
        return FALSE;
    if ((*args)[1] == NULL && request.target.file == NULL) {
        list_clients();
        return TRUE;
    }
    TrTarget target;
    if (!tr_target_choose(&target, (*args)[1], &request.target, error))
        return FALSE;
    g_autoptr(TrLaunch) launch =
        tr_launch_new((const char *const *)request.source_words, TR_OS_RUNNING, NULL, error);
    g_autoptr(TrChange) change = launch ? tr_change_plan_install(&target, launch, error) : NULL;
    if (change == NULL)
        return FALSE;
    if (change->kind == TR_CHANGE_NONE)
        printf(_("“%s” in %s is up to date.\n"), launch->name, change->path);
    else if (!carry_out(change, target.client, launch->name, request.dry_run, error))
        return FALSE;
    tr_print_notes(change->notes);
    return TRUE;
}

/* The workbench can write, so nobody should think that it went with the other entry. */
static void
note_workbench(const TrTarget *target, GPtrArray *notes)
{
    const char *name = tr_launch_entry_name((const char *[]){"--workbench", NULL});
    g_autoptr(TrChange) change = tr_change_plan_removal(target, name, NULL);
    if (change != NULL && change->kind == TR_CHANGE_REMOVE)
        g_ptr_array_add(notes, g_strdup_printf(_("The entry “%s” is still there. Add --workbench "
                                                 "to remove it."),
                                               name));
}

gboolean
tr_command_uninstall(char ***args, GError **error)
{
    g_auto(Request) request = {0};
    TrTarget target;
    if (!parse(&request, args, _("Removes Trestle from an AI client's file."), error) ||
        !tr_target_choose(&target, (*args)[1], &request.target, error))
        return FALSE;
    const char *name = tr_launch_entry_name((const char *const *)request.source_words);
    g_autoptr(TrChange) change = tr_change_plan_removal(&target, name, error);
    if (change == NULL)
        return FALSE;
    if (change->kind == TR_CHANGE_NONE)
        printf(_("There is no “%s” in %s.\n"), name, change->path);
    else if (!carry_out(change, target.client, name, request.dry_run, error))
        return FALSE;
    if (!request.source.workbench)
        note_workbench(&target, change->notes);
    tr_print_notes(change->notes);
    return TRUE;
}
