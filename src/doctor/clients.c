/* What the AI clients' files say about Trestle. Their entries are read, never run: a project's
 * file may have come with a repository. */
#include "doctor/checks.h"

#include "base/error.h"
#include "clients/status.h"

static TrVerdict
verdict_of(TrEntryState state)
{
    switch (state) {
    case TR_ENTRY_INSTALLED:
        return TR_VERDICT_OK;
    case TR_ENTRY_MISSING_PROGRAM:
        return TR_VERDICT_FAULT;
    default:
        return TR_VERDICT_WARNING;
    }
}

static void
check_file(const TrTarget *target, GPtrArray *findings)
{
    const char *title = target->client->label;
    for (const char *const *name = tr_launch_entry_names; *name != NULL; name++) {
        g_autoptr(TrEntryStatus) status = tr_entry_status(target, *name, NULL, NULL);
        if (status == NULL || status->state == TR_ENTRY_ABSENT)
            continue;
        tr_finding_add(findings, verdict_of(status->state), title, status->detail,
                       /* TRANSLATORS: an entry's name, a file's path, then a status. */
                       _("\"%s\" in %s: %s"), *name, status->path,
                       tr_entry_state_label(status->state));
        for (guint i = 0; status->notes != NULL && i < status->notes->len; i++)
            tr_finding_add(findings, TR_VERDICT_WARNING, title, status->notes->pdata[i],
                           _("The entry \"%s\" needs attention."), *name);
        if (status->state == TR_ENTRY_INVALID)
            return;
    }
}

void
tr_check_clients(const TrDoctorScope *scope, GPtrArray *findings)
{
    for (const TrClient *client = tr_clients; client->id != NULL; client++) {
        g_autofree char *user_file = tr_client_file(client, NULL, NULL);
        g_autofree char *project_file =
            scope->project != NULL ? tr_client_file(client, scope->project, NULL) : NULL;
        if (user_file != NULL)
            check_file(&(TrTarget){.client = client}, findings);
        /* In the home folder the two can be one file. */
        if (project_file != NULL && g_strcmp0(project_file, user_file) != 0)
            check_file(&(TrTarget){.client = client, .project = scope->project}, findings);
    }
    if (findings->len == 0)
        tr_finding_add(findings, TR_VERDICT_NOTE, _("AI clients"),
                       _("Choose one in `trestle settings`, or run `trestle install`."),
                       _("No AI client has an entry for Trestle yet."));
}
