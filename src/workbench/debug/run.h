/* One debug run: a target backend that runs the user's statement, and the debugger that stops it.
 *
 * The breakpoint is set inside the target's own backend, so no other backend can stop. A thread of
 * the run reads the target, and takes both backends down when the statement ends, when the run is
 * ended, or after five minutes. A target that has not finished is terminated before the debugger
 * lets go of it, because it would otherwise run on and commit. */
#pragma once

#include "workbench/debug/debugger.h"
#include "workbench/execution.h"

#define TR_DEBUG_WAIT_SECONDS 15
#define TR_DEBUG_RUN_MINUTES 5

typedef struct {
    char *id, *session_id, *sql;
    int target_pid;
    gint64 deadline;
    GCancellable *stop; /* cancel it to end the run; it also fires when the statement ends */
    GString *final;     /* the last observation, once there is one; the session's holder's */

    /* May be read after tr_debug_run_end(). */
    TrExecution *execution;
    gboolean finished; /* the statement came to its own end, with a result or an error */

    GMutex debugger_lock;
    TrDebugger *debugger; /* NULL once the run has ended */

    GMutex lock;
    GCond changed;
    gboolean target_waits, ended;
    GThread *thread;
    TrBackend *target; /* the thread's */
    char *port, *schema;
} TrDebugRun;

/* Returns (transfer full) a run whose statement has been sent. Nothing is sent on failure. */
TrDebugRun *tr_debug_run_start(const TrConnection *profile, const char *session_id, guint32 oid,
                               const char *sql, const TrWait *wait, GError **error);
TrDebugRun *tr_debug_run_ref(TrDebugRun *run);
/* The last reference ends the run. */
void tr_debug_run_unref(TrDebugRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrDebugRun, tr_debug_run_unref)

/* Blocks until both backends are let go. Any thread may call it, any number of times. */
void tr_debug_run_end(TrDebugRun *run);

typedef gboolean TrDebugAction(TrDebugRun *run, gpointer data, const TrWait *wait, GError **error);
/* Runs @action with the right to use run->debugger. Its wait, and so the action, fails at
 * @deadline and when the run ends. Cancelling @cancel ends the run. */
gboolean tr_debug_run_act(TrDebugRun *run, TrDebugAction *action, gpointer data, gint64 deadline,
                          GCancellable *cancel, GError **error);

/* The first action: waits until the target reaches the routine, and attaches to it. */
gboolean tr_debug_run_attach(TrDebugRun *run, const TrWait *wait, GError **error);
