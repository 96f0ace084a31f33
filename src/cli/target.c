#include "cli/target.h"

#include "base/error.h"

#include <stdio.h>

void
tr_target_options_clear(TrTargetOptions *options)
{
    g_free(options->file);
    g_free(options->folder);
}

gboolean
tr_target_choose(TrTarget *target, const char *id, TrTargetOptions *options, GError **error)
{
    if (options->project && options->file != NULL)
        return tr_fail(error, TR_ERROR_USAGE, _("Give either --project or --file."));
    if (options->project && options->folder == NULL)
        options->folder = g_get_current_dir();
    *target = (TrTarget){tr_client_lookup(id, error), options->folder, options->file};
    return target->client != NULL;
}

void
tr_print_notes(const GPtrArray *notes)
{
    fflush(stdout);
    for (guint i = 0; i < notes->len; i++)
        fprintf(stderr, _("Note: %s\n"), (const char *)g_ptr_array_index(notes, i));
}
