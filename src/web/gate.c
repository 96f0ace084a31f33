#include "web/gate.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/json-reader.h"
#include "web/key-set.h"
#include "web/rate.h"

#define VERDICT_LIFE G_TIME_SPAN_MINUTE
#define OUTAGE_LIFE G_TIME_SPAN_SECOND
#define MOST_VERDICTS 20000

/* Only Supabase can tell a forged HS256 token from a real one. This is how often it may be asked
 * about one that then proves bad. */
static const TrRate wasted_questions = {30, G_TIME_SPAN_SECOND};

typedef struct {
    gboolean pending; /* a thread is asking the issuer, and the others wait for it */
    gboolean genuine; /* the issuer has vouched for this token before */
    gint64 stale_at;  /* by tr_clock_now() */
    double expiry;    /* the token's, in seconds since 1970 */
    char *subject;
    gboolean has_scope;
    GError *failure;
} Verdict;

struct TrGate {
    const TrWebConfig *config;
    TrIssuer *issuer;
    GMutex lock;
    GCond decided;
    GHashTable *verdicts;
    gint64 swept;
    TrBucket wasted;
};

static void
free_verdict(gpointer data)
{
    Verdict *verdict = data;
    g_free(verdict->subject);
    g_clear_error(&verdict->failure);
    g_free(verdict);
}

TrGate *
tr_gate_new(const TrWebConfig *config, TrIssuer *issuer)
{
    TrGate *gate = g_new0(TrGate, 1);
    gate->config = config;
    gate->issuer = issuer;
    g_mutex_init(&gate->lock);
    g_cond_init(&gate->decided);
    gate->verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_verdict);
    return gate;
}

void
tr_gate_free(TrGate *gate)
{
    g_hash_table_unref(gate->verdicts);
    g_cond_clear(&gate->decided);
    g_mutex_clear(&gate->lock);
    g_free(gate);
}

static double
seconds_now(void)
{
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

static gboolean
is_fresh(const Verdict *verdict)
{
    return verdict != NULL && tr_clock_now() < verdict->stale_at && seconds_now() < verdict->expiry;
}

static char *
tell(const Verdict *verdict, gboolean *has_scope, GError **error)
{
    if (verdict->failure != NULL) {
        g_propagate_error(error, g_error_copy(verdict->failure));
        return NULL;
    }
    *has_scope = verdict->has_scope;
    return g_strdup(verdict->subject);
}

/* With the lock held. */
static Verdict *
await_verdict(TrGate *gate, const char *hash)
{
    Verdict *verdict = NULL;
    while ((verdict = g_hash_table_lookup(gate->verdicts, hash)) != NULL && verdict->pending)
        g_cond_wait(&gate->decided, &gate->lock);
    return verdict;
}

/* A genuine token is kept until it expires, so that forgeries cannot crowd out its next check. */
static gboolean
can_forget(gpointer hash, gpointer value, gpointer crowded)
{
    const Verdict *verdict = value;
    gboolean wanted = is_fresh(verdict) || (verdict->genuine && seconds_now() < verdict->expiry);
    return !verdict->pending && (*(gboolean *)crowded || !wanted);
}

/* With the lock held. */
static Verdict *
add_verdict(TrGate *gate, const char *hash, const TrJwt *jwt)
{
    gboolean crowded = g_hash_table_size(gate->verdicts) >= MOST_VERDICTS;
    if (crowded || tr_clock_now() - gate->swept > VERDICT_LIFE) {
        g_hash_table_foreach_remove(gate->verdicts, can_forget, &crowded);
        gate->swept = tr_clock_now();
    }
    Verdict *verdict = g_new0(Verdict, 1);
    verdict->subject = g_ascii_strdown(tr_json_get_string(jwt->claims, "sub"), -1);
    verdict->expiry = tr_json_get_double(jwt->claims, "exp", 0);
    verdict->has_scope = tr_jwt_has_scope(jwt, TR_WEB_SCOPE);
    g_hash_table_insert(gate->verdicts, g_strdup(hash), verdict);
    return verdict;
}

/* Everything that can be checked without showing the token to the issuer. */
static TrJwt *
check_here(TrGate *gate, const char *token, GError **error)
{
    const TrWebConfig *config = gate->config;
    g_autoptr(TrJwt) jwt = tr_jwt_parse(token, error);
    if (jwt == NULL)
        return NULL;
    gboolean has_public_key = tr_key_set_supports(jwt->algorithm);
    if (!has_public_key && (config->supabase_auth == NULL || !g_str_equal(jwt->algorithm, "HS256")))
        return tr_fail_null(error, TR_ERROR_REFUSED, "the token's algorithm is not allowed (alg)");
    if (!tr_jwt_check_claims(jwt, config->issuer, config->resource, seconds_now(), error) ||
        (has_public_key && !tr_issuer_verify(gate->issuer, jwt, error)))
        return NULL;
    return g_steal_pointer(&jwt);
}

/* With the lock held, which it lets go of while Supabase is asked. */
static void
renew(TrGate *gate, Verdict *verdict, const char *token)
{
    gint64 asked = tr_clock_now();
    g_clear_error(&verdict->failure);
    if (gate->config->supabase_auth != NULL) {
        verdict->pending = TRUE;
        g_mutex_unlock(&gate->lock);
        tr_issuer_confirm(gate->issuer, token, verdict->subject, &verdict->failure);
        g_mutex_lock(&gate->lock);
        verdict->pending = FALSE;
        g_cond_broadcast(&gate->decided);
    }
    gboolean outage =
        verdict->failure != NULL && !g_error_matches(verdict->failure, TR_ERROR, TR_ERROR_REFUSED);
    verdict->stale_at = outage ? tr_clock_now() + OUTAGE_LIFE : asked + VERDICT_LIFE;
    if (!outage)
        verdict->genuine = verdict->failure == NULL;
}

char *
tr_gate_check(TrGate *gate, const char *token, gboolean *has_scope, GError **error)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gate->lock);
    Verdict *verdict = await_verdict(gate, hash);
    if (is_fresh(verdict))
        return tell(verdict, has_scope, error);
    g_clear_pointer(&locker, g_mutex_locker_free);

    g_autoptr(TrJwt) jwt = check_here(gate, token, error);
    if (jwt == NULL)
        return NULL;

    locker = g_mutex_locker_new(&gate->lock);
    verdict = await_verdict(gate, hash);
    if (is_fresh(verdict))
        return tell(verdict, has_scope, error);
    gboolean doubtful = !tr_key_set_supports(jwt->algorithm) && !(verdict && verdict->genuine);
    if (doubtful && tr_bucket_take(&gate->wasted, wasted_questions) > 0)
        return tr_fail_null(error, TR_ERROR_LIMIT,
                            _("Too many HS256 tokens were bad, so Supabase was not asked."));
    if (verdict == NULL)
        verdict = add_verdict(gate, hash, jwt);
    renew(gate, verdict, token);
    if (doubtful && verdict->failure == NULL)
        tr_bucket_give_back(&gate->wasted, wasted_questions);
    return tell(verdict, has_scope, error);
}
