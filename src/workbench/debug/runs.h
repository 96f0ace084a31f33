/* One client's debug runs that are not closed: at most one for each session. Any thread may call.
 * A run that is five minutes old counts as closed. */
#pragma once

#include "workbench/debug/run.h"

typedef struct TrDebugRuns TrDebugRuns;

TrDebugRuns *tr_debug_runs_new(void);
/* Ends every run. */
void tr_debug_runs_free(TrDebugRuns *runs);

/* Fails when the session has a run. */
gboolean tr_debug_runs_check_free(TrDebugRuns *runs, const char *session_id, GError **error);
void tr_debug_runs_add(TrDebugRuns *runs, TrDebugRun *run);
/* Returns (transfer full) the run. */
TrDebugRun *tr_debug_runs_find(TrDebugRuns *runs, const char *id, GError **error);

/* These block until the backends are let go. */
void tr_debug_runs_close(TrDebugRuns *runs, TrDebugRun *run);
void tr_debug_runs_close_session(TrDebugRuns *runs, const char *session_id);
