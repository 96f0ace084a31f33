/* Writes wait here, in memory, between their preview and the user's consent. Each client has its
 * own proposals, and any thread may use them. */
#pragma once

#include "workspace/content/save.h"

#define TR_PROPOSAL_MINUTES 10
#define TR_PROPOSALS_MAX 50 /* one more drops the oldest */

/* The members of a TrToolset. */
gpointer tr_proposals_new(gpointer shared);
void tr_proposals_free(gpointer state);
gboolean tr_proposals_is_empty(gpointer state);
void tr_proposals_sweep(gpointer state);

/* For a propose tool: keeps a proposal for its apply tool, and writes proposal_id, confirmation
 * and expires_at into the open object. @details are copied, and end in NULL. */
void tr_proposal_add(TrCall *call, const TrDocument *document, const char *const *details);

/* Writes to @document, which is as it was at the proposal, and then the whole result. */
typedef gboolean TrApply(TrStore *store, const TrDocument *document, const char *const *details,
                         GString *out, GError **error);

/* For an apply tool: checks the confirmation and the document, and runs @apply, all in one
 * transaction. Only success uses the proposal up. */
gboolean tr_proposal_apply(TrCall *call, TrApply *apply, GError **error);

/* Writes what every apply tells: how to undo it, and to reopen the document. */
void tr_proposal_write_outcome(const TrSave *save, GString *out);

/* Writes the first @characters of @text, and "…" if there are more. */
void tr_proposal_write_preview(GString *out, const char *key, const char *text, guint characters);

/* Returns (transfer full) a short text that stands for @text, to tell later whether it changed. */
char *tr_proposal_digest(const char *text);
