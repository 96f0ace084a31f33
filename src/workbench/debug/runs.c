#include "workbench/debug/runs.h"

#include "base/clock.h"
#include "base/error.h"

struct TrDebugRuns {
    GMutex lock;
    GPtrArray *all;
};

TrDebugRuns *
tr_debug_runs_new(void)
{
    TrDebugRuns *runs = g_new0(TrDebugRuns, 1);
    g_mutex_init(&runs->lock);
    runs->all = g_ptr_array_new_with_free_func((GDestroyNotify)tr_debug_run_unref);
    return runs;
}

void
tr_debug_runs_free(TrDebugRuns *runs)
{
    /* They wind down side by side. */
    for (guint i = 0; i < runs->all->len; i++)
        g_cancellable_cancel(((TrDebugRun *)runs->all->pdata[i])->stop);
    g_ptr_array_unref(runs->all);
    g_mutex_clear(&runs->lock);
    g_free(runs);
}

void
tr_debug_runs_add(TrDebugRuns *runs, TrDebugRun *run)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runs->lock);
    g_ptr_array_add(runs->all, tr_debug_run_ref(run));
}

/* Returns (transfer full) the run with that id, or of that session. */
static TrDebugRun *
find(TrDebugRuns *runs, const char *id, const char *session_id)
{
    /* Declared before the locker: a run is freed, which may block, after the lock is released. */
    g_autoptr(GPtrArray) expired =
        g_ptr_array_new_with_free_func((GDestroyNotify)tr_debug_run_unref);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runs->lock);
    for (guint i = runs->all->len; i-- > 0;) {
        TrDebugRun *run = runs->all->pdata[i];
        if (tr_clock_now() >= run->deadline)
            g_ptr_array_add(expired, g_ptr_array_steal_index(runs->all, i));
        else if (g_strcmp0(run->id, id) == 0 || g_strcmp0(run->session_id, session_id) == 0)
            return tr_debug_run_ref(run);
    }
    return NULL;
}

gboolean
tr_debug_runs_check_free(TrDebugRuns *runs, const char *session_id, GError **error)
{
    g_autoptr(TrDebugRun) run = find(runs, NULL, session_id);
    return run == NULL || tr_fail(error, TR_ERROR_CONFLICT,
                                  _("The session already has the debug run %s. Close it with "
                                    "debug_close first."),
                                  run->id);
}

TrDebugRun *
tr_debug_runs_find(TrDebugRuns *runs, const char *id, GError **error)
{
    TrDebugRun *run = find(runs, id, NULL);
    if (run == NULL)
        return tr_fail_null(error, TR_ERROR_NOT_FOUND,
                            _("Unknown or closed debug run. A run closes %d minutes after its "
                              "start. Start a new one with debug_start."),
                            TR_DEBUG_RUN_MINUTES);
    return run;
}

void
tr_debug_runs_close(TrDebugRuns *runs, TrDebugRun *run)
{
    tr_debug_run_end(run);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runs->lock);
    g_ptr_array_remove(runs->all, run);
}

void
tr_debug_runs_close_session(TrDebugRuns *runs, const char *session_id)
{
    g_autoptr(TrDebugRun) run = find(runs, NULL, session_id);
    if (run != NULL)
        tr_debug_runs_close(runs, run);
}
