/* One statement of the user's, from its sending to its result, error and notices. */
#pragma once

#include "workbench/backend.h"

typedef struct TrExecution TrExecution;

/* Sends @sql, and nothing else, to the idle @backend, whose notices it receives until
 * tr_execution_detach(). The extended protocol refuses several statements before any runs. */
TrExecution *tr_execution_start(TrBackend *backend, const char *sql);
void tr_execution_free(TrExecution *execution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrExecution, tr_execution_free)

/* Before anything is read: @filter sees each notice first, and returns TRUE to swallow it. */
typedef gboolean TrNoticeFilter(const PGresult *notice, gpointer data);
void tr_execution_filter_notices(TrExecution *execution, TrNoticeFilter *filter, gpointer data);

/* Reads to the statement's end, in bounded memory. Returns FALSE when @wait ended first. */
gboolean tr_execution_read(TrExecution *execution, const TrWait *wait);
/* After such a wait: stops the statement, and records what became of it. */
void tr_execution_stop(TrExecution *execution);
/* Lets go of the backend. From then on the execution can only be looked at. */
void tr_execution_detach(TrExecution *execution);

/* Returns (transfer full) the error in one text, or NULL when the statement completed. */
char *tr_execution_describe_error(const TrExecution *execution);
gboolean tr_execution_failed(const TrExecution *execution);
/* Whether it failed by being terminated or by losing a connection, and not by its own error. */
gboolean tr_execution_was_cut_off(const TrExecution *execution);

/* These add members to the open object in @out: "result"; "durationMs" and "error"; and "notices"
 * if there were any. */
void tr_execution_write_result(const TrExecution *execution, const char *id,
                               const char *source_name, const char *source_uri, GString *out);
void tr_execution_write_error(const TrExecution *execution, GString *out);
void tr_execution_write_notices(const TrExecution *execution, GString *out);
