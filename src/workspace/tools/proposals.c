#include "workspace/tools/proposals.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/json-writer.h"
#include "base/secret.h"
#include "workspace/local.h"
#include "workspace/tools/page.h"

#include <openssl/sha.h>

#define LIFETIME (TR_PROPOSAL_MINUTES * G_TIME_SPAN_MINUTE)

typedef struct {
    char *id;
    gint64 expires;
    const TrTool *applied_by;
    const TrKind *kind;
    char *document_id;
    char *fingerprint;
    char **details;
} Proposal;

typedef struct {
    GMutex lock;
    GPtrArray *waiting; /* of Proposal */
} Proposals;

static void
proposal_free(gpointer data)
{
    Proposal *proposal = data;
    g_free(proposal->id);
    g_free(proposal->document_id);
    g_free(proposal->fingerprint);
    g_strfreev(proposal->details);
    g_free(proposal);
}

gpointer
tr_proposals_new(gpointer shared)
{
    Proposals *proposals = g_new0(Proposals, 1);
    g_mutex_init(&proposals->lock);
    proposals->waiting = g_ptr_array_new_with_free_func(proposal_free);
    return proposals;
}

void
tr_proposals_free(gpointer state)
{
    Proposals *proposals = state;
    g_ptr_array_unref(proposals->waiting);
    g_mutex_clear(&proposals->lock);
    g_free(proposals);
}

void
tr_proposals_sweep(gpointer state)
{
    Proposals *proposals = state;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&proposals->lock);
    for (guint i = proposals->waiting->len; i-- > 0;) {
        if (((Proposal *)proposals->waiting->pdata[i])->expires <= tr_clock_now())
            g_ptr_array_remove_index(proposals->waiting, i);
    }
}

gboolean
tr_proposals_is_empty(gpointer state)
{
    Proposals *proposals = state;
    tr_proposals_sweep(proposals);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&proposals->lock);
    return proposals->waiting->len == 0;
}

static void
keep(Proposals *proposals, Proposal *proposal)
{
    tr_proposals_sweep(proposals);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&proposals->lock);
    if (proposals->waiting->len == TR_PROPOSALS_MAX)
        g_ptr_array_remove_index(proposals->waiting, 0);
    g_ptr_array_add(proposals->waiting, proposal);
}

/* The caller then owns it, so that two calls at once cannot both apply it. */
static Proposal *
take(Proposals *proposals, const char *id)
{
    tr_proposals_sweep(proposals);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&proposals->lock);
    for (guint i = 0; i < proposals->waiting->len; i++) {
        if (tr_secret_equal(((Proposal *)proposals->waiting->pdata[i])->id, id))
            return g_ptr_array_steal_index(proposals->waiting, i);
    }
    return NULL;
}

/* GLib's own SHA-256 is several times slower, which shows on a large document. */
char *
tr_proposal_digest(const char *text)
{
    guint8 digest[SHA256_DIGEST_LENGTH];
    if (SHA256((const guint8 *)text, strlen(text), digest) == NULL)
        g_error("libcrypto has no SHA-256");
    return g_base64_encode(digest, sizeof digest);
}

/* The app changes some things without a new date or version, so the content counts too. */
static char *
take_fingerprint(const TrDocument *document)
{
    g_autoptr(GString) state = g_string_new(NULL);
    tr_json_string(state, NULL, document->cells[TR_DOCUMENT_UID]);
    tr_json_string(state, NULL, document->cells[TR_DOCUMENT_UPDATED]);
    tr_json_string(state, NULL, document->cells[TR_DOCUMENT_VERSION]);
    tr_content_write_snapshot(&document->content, FALSE, state, NULL);
    return tr_proposal_digest(state->str);
}

void
tr_proposal_add(TrCall *call, const TrDocument *document, const char *const *details)
{
    Proposal *proposal = g_new(Proposal, 1);
    *proposal = (Proposal){
        .id = tr_secret_new_uuid(),
        .expires = tr_clock_now() + LIFETIME,
        .applied_by = call->tool->applied_by,
        .kind = document->content.kind,
        .document_id = g_strdup(document->cells[TR_DOCUMENT_ID]),
        .fingerprint = take_fingerprint(document),
        .details = g_strdupv((char **)details),
    };
    tr_json_string(call->out, "proposal_id", proposal->id);
    tr_json_string(call->out, "confirmation", proposal->id);
    tr_json_time(call->out, "expires_at", (g_get_real_time() + LIFETIME) / 1000);
    keep(call->state, proposal);
}

static gboolean
carry_out(TrCall *call, const Proposal *proposal, TrApply *apply, GError **error)
{
    if (proposal->applied_by != call->tool)
        return tr_fail(error, TR_ERROR_INVALID, _("This proposal is for %s. Nothing was changed."),
                       proposal->applied_by->name);
    if (!tr_secret_equal(proposal->id, tr_arg_string(call, "confirmation")))
        return tr_fail(error, TR_ERROR_INVALID,
                       _("`confirmation` is not the one that came with this proposal. Nothing was "
                         "changed."));

    g_autoptr(TrStore) store = tr_workspace_open(call->shared, TR_STORE_WRITE, call->cancel, error);
    if (store == NULL)
        return FALSE;
    g_autoptr(TrDocument) document =
        tr_document_load(store, proposal->kind, proposal->document_id, error);
    if (document == NULL)
        return FALSE;
    g_autofree char *fingerprint = take_fingerprint(document);
    if (!g_str_equal(fingerprint, proposal->fingerprint))
        return tr_fail(error, TR_ERROR_CONFLICT,
                       _("Conflict: the document has changed since the preview, so nothing was "
                         "written. Make a new proposal, and show its preview."));

    return apply(store, document, (const char *const *)proposal->details, call->out, error) &&
           tr_file_store_commit(store, error);
}

gboolean
tr_proposal_apply(TrCall *call, TrApply *apply, GError **error)
{
    Proposal *proposal = take(call->state, tr_arg_string(call, "proposal_id"));
    if (proposal == NULL)
        return tr_fail(error, TR_ERROR_NOT_FOUND,
                       _("Proposal not found: it has been applied already, is over %d minutes "
                         "old, or is not among this client's last %d. Make a new one."),
                       TR_PROPOSAL_MINUTES, TR_PROPOSALS_MAX);

    if (!carry_out(call, proposal, apply, error)) {
        keep(call->state, proposal);
        return FALSE;
    }
    proposal_free(proposal);
    return TRUE;
}

void
tr_proposal_write_outcome(const TrSave *save, GString *out)
{
    tr_json_string(out, "safety_revision_id", save->safety_revision);
    tr_json_string(out, "notice",
                   _("If this document is open in ERD Builder Pro, reopen it now: an open editor "
                     "can save over this change."));
}

void
tr_proposal_write_preview(GString *out, const char *key, const char *text, guint characters)
{
    const char *end = text;
    for (; characters > 0 && *end != '\0'; characters--)
        end = g_utf8_next_char(end);
    tr_page_write_clipped(out, key, text, end - text);
}
