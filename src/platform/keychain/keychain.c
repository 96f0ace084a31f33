#include "platform/keychain/backend.h"

#include "base/error.h"

#include <string.h>

#define ANSWER_SECONDS 5
#define PROMPT_SECONDS 120

/* Shared by the caller and the thread that runs it; whichever ends last frees it. */
typedef struct {
    TrKeychainStep *step;
    gboolean prompt;
    TrKeychainRequest request;

    GMutex lock;
    GCond changed;
    gboolean ended, cancelled;
    GError *error;
} Job;

static _Thread_local gboolean prompts_allowed;

void
tr_keychain_allow_prompts(void)
{
    prompts_allowed = TRUE;
}

void
tr_keychain_forbid_prompts(void)
{
    prompts_allowed = FALSE;
}

static void
clear_job(gpointer data)
{
    Job *job = data;
    g_free(job->request.item);
    g_free(job->request.label);
    g_free(job->request.secret);
    g_object_unref(job->request.cancel);
    g_clear_error(&job->error);
    g_mutex_clear(&job->lock);
    g_cond_clear(&job->changed);
}

static void
unref_job(Job *job)
{
    g_atomic_rc_box_release_full(job, clear_job);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, unref_job)

static void
raise_flag(Job *job, gboolean *flag)
{
    g_mutex_lock(&job->lock);
    *flag = TRUE;
    g_cond_signal(&job->changed);
    g_mutex_unlock(&job->lock);
}

static gpointer
run_job(gpointer data)
{
    g_autoptr(Job) job = data;
    /* D-Bus proxies tidy up through the thread's context, and the main loop may not be running. */
    g_autoptr(GMainContext) context = g_main_context_new();
    g_main_context_push_thread_default(context);
    if (job->prompt)
        tr_keychain_backend_prompt(job->step, &job->request, &job->error);
    else
        job->step(&job->request, &job->error);
    while (g_main_context_iteration(context, FALSE))
        continue;
    g_main_context_pop_thread_default(context);
    raise_flag(job, &job->ended);
    return NULL;
}

static void
on_cancelled(GCancellable *cancel, gpointer data)
{
    Job *job = data;
    raise_flag(job, &job->cancelled);
}

static gboolean
wait_for_job(Job *job, GCancellable *cancel, GError **error)
{
    int seconds = job->prompt ? PROMPT_SECONDS : ANSWER_SECONDS;
    gint64 deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    gulong handler =
        cancel != NULL ? g_cancellable_connect(cancel, G_CALLBACK(on_cancelled), job, NULL) : 0;
    g_mutex_lock(&job->lock);
    while (!job->ended && !job->cancelled && g_cond_wait_until(&job->changed, &job->lock, deadline))
        continue;
    gboolean ended = job->ended;
    g_mutex_unlock(&job->lock);
    g_cancellable_disconnect(cancel, handler);
    if (ended)
        return TRUE;

    g_cancellable_cancel(job->request.cancel);
    if (g_cancellable_set_error_if_cancelled(cancel, error))
        return FALSE;
    return tr_fail(error, TR_ERROR_TIMEOUT,
                   _("The keychain did not answer within %d seconds. Close any prompt that it "
                     "shows, or log out and in again to restart it."),
                   seconds);
}

/* No system's keychain has a time limit, and not every call can be cancelled. */
static gboolean
run_in_time(TrKeychainStep *step, gboolean prompt, const TrKeychainRequest *request, char **secret,
            GError **error)
{
    g_autoptr(Job) job = g_atomic_rc_box_new0(Job);
    job->step = step;
    job->prompt = prompt;
    job->request = (TrKeychainRequest){g_strdup(request->item), g_strdup(request->label),
                                       g_strdup(request->secret), g_cancellable_new()};
    g_mutex_init(&job->lock);
    g_cond_init(&job->changed);
    g_thread_unref(g_thread_new("keychain", run_job, g_atomic_rc_box_acquire(job)));
    if (!wait_for_job(job, request->cancel, error))
        return FALSE;
    if (job->error != NULL) {
        g_propagate_error(error, g_steal_pointer(&job->error));
        return FALSE;
    }
    if (secret != NULL)
        *secret = g_steal_pointer(&job->request.secret);
    return TRUE;
}

static gboolean
run(TrKeychainStep *step, const TrKeychainRequest *request, char **secret, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (run_in_time(step, FALSE, request, secret, &cause))
        return TRUE;
    if (g_error_matches(cause, TR_ERROR, TR_ERROR_REFUSED) && prompts_allowed)
        return run_in_time(step, TRUE, request, secret, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

gboolean
tr_keychain_check(GCancellable *cancel, GError **error)
{
    TrKeychainRequest request = {.cancel = cancel};
    return run_in_time(tr_keychain_backend_check, FALSE, &request, NULL, error);
}

char *
tr_keychain_lookup(const char *item, GCancellable *cancel, GError **error)
{
    TrKeychainRequest request = {.item = (char *)item, .cancel = cancel};
    char *secret = NULL;
    if (run(tr_keychain_backend_lookup, &request, &secret, error) && secret == NULL)
        return tr_fail_null(error, TR_ERROR_NOT_FOUND, _("The keychain has no item \"%s\"."), item);
    return secret;
}

gboolean
tr_keychain_store(const char *item, const char *label, const char *secret, GCancellable *cancel,
                  GError **error)
{
    if (strlen(secret) > TR_KEYCHAIN_MAX_SECRET || !g_utf8_validate(secret, -1, NULL))
        return tr_fail(error, TR_ERROR_LIMIT,
                       _("The keychain keeps passwords of up to %d bytes of UTF-8 text. Use "
                         "--password-env for this one."),
                       TR_KEYCHAIN_MAX_SECRET);
    TrKeychainRequest request = {(char *)item, (char *)label, (char *)secret, cancel};
    return run(tr_keychain_backend_store, &request, NULL, error);
}

gboolean
tr_keychain_remove(const char *item, GCancellable *cancel, GError **error)
{
    TrKeychainRequest request = {.item = (char *)item, .cancel = cancel};
    return run(tr_keychain_backend_remove, &request, NULL, error);
}
