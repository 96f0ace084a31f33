/* One client's scratchpads: SQL cells that belong to one session. Any thread may call. */
#pragma once

#include "workbench/sessions.h"

#define TR_SCRATCHPADS_MAX 100

typedef struct TrScratchpads TrScratchpads;

/* @sessions must outlive it. */
TrScratchpads *tr_scratchpads_new(TrSessions *sessions);
void tr_scratchpads_free(TrScratchpads *scratchpads);
gboolean tr_scratchpads_is_empty(TrScratchpads *scratchpads);

/* These three write the scratchpad to @out. At the limit, a new one takes the place of the oldest
 * whose session has ended. */
gboolean tr_scratchpads_create(TrScratchpads *scratchpads, const char *session_id,
                               const char *const *cells, GString *out, GError **error);
gboolean tr_scratchpads_edit(TrScratchpads *scratchpads, const char *id, gint64 revision,
                             const char *session_id, const char *const *cells, GString *out,
                             GError **error);
gboolean tr_scratchpads_read(TrScratchpads *scratchpads, const char *id, GString *out,
                             GError **error);

/* Returns (transfer full) a cell's SQL, and sets @session_id to (transfer full) its session. */
char *tr_scratchpads_get_cell(TrScratchpads *scratchpads, const char *id, gint64 revision,
                              gint64 index, char **session_id, GError **error);

/* Writes each one's id, session and revision into the open array in @out. */
void tr_scratchpads_list(TrScratchpads *scratchpads, GString *out);
