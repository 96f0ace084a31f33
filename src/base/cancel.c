#include "base/cancel.h"

#define ASKED "trestle-cancel-asked"

static gpointer
cancel_and_release(gpointer cancel)
{
    g_cancellable_cancel(cancel);
    g_object_unref(cancel);
    return NULL;
}

void
tr_cancel_soon(GCancellable *cancel)
{
    if (g_object_replace_data(G_OBJECT(cancel), ASKED, NULL, cancel, NULL, NULL))
        g_thread_unref(g_thread_new("cancel", cancel_and_release, g_object_ref(cancel)));
}

gboolean
tr_cancel_is_asked(GCancellable *cancel)
{
    return g_cancellable_is_cancelled(cancel) || g_object_get_data(G_OBJECT(cancel), ASKED) != NULL;
}
