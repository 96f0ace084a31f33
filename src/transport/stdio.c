/* Waking another thread costs a quarter of a small query, so the thread that reads a lone call also
 * runs it. Meanwhile the main loop ticks; if the call is still running a tick later, it starts a
 * new reader, so that cancellations and further calls get through. */
#include "transport/stdio.h"

#include "mcp/exchange.h"
#include "platform/process.h"
#include "transport/lines.h"

#include <stdlib.h>

#define TICK_MS 4
#define TICKS_BEFORE_REST 50
#define MAX_WORKERS 32
#define MAX_UNANSWERED 1000
/* A script may close its end straight after its last request, and still wants the answer. */
#define FINISH_AFTER_INPUT_MS 1000
#define FINISH_AFTER_CANCEL_MS 3000

/* There is one standard input, and a reader may still be blocked on it when the process ends. */
static struct {
    GMutex lock; /* guards all below, up to `output` */
    GCond answered;
    guint unanswered;
    guint64 lent_call; /* the call that the reader is running, or 0 while someone reads */
    guint64 last_call, call_at_last_tick;
    guint quiet_ticks;
    gboolean ticking, input_ended, stopped;

    GMutex output;
    TrLines lines; /* belongs to the current reader */
    TrRuntime *runtime;
    GThreadPool *workers;
    gboolean must_stop; /* main thread only */
} session;

static gboolean
request_stop(gpointer unused)
{
    session.must_stop = TRUE;
    return G_SOURCE_CONTINUE;
}

static gboolean
request_stop_once(gpointer unused)
{
    request_stop(NULL);
    return G_SOURCE_REMOVE;
}

static void
send_line(GString *json, gpointer unused)
{
    g_string_append_c(json, '\n');
    g_mutex_lock(&session.output);
    gboolean written = tr_platform_write_stdout(json->str, json->len);
    g_mutex_unlock(&session.output);
    if (!written)
        g_idle_add(request_stop_once, NULL);
}

/* Returns whether the calling thread may read on, if it was the reader and ran @lent_call. */
static gboolean
respond(TrExchange *exchange, guint64 lent_call)
{
    g_autoptr(GString) answer = tr_exchange_respond(exchange, &(TrCaller){.notify = send_line});
    if (answer->len > 0)
        send_line(answer, NULL);
    tr_exchange_free(exchange);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session.lock);
    if (--session.unanswered == 0 && (session.input_ended || session.stopped)) {
        g_cond_signal(&session.answered);
        g_idle_add(request_stop_once, NULL);
    }
    if (lent_call == 0)
        return TRUE;
    if (session.lent_call != lent_call)
        return FALSE;
    session.lent_call = 0;
    return TRUE;
}

static void
respond_on_worker(gpointer exchange, gpointer unused)
{
    respond(exchange, 0);
}

static gpointer read_input(gpointer unused);

static gboolean
tick(gpointer unused)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session.lock);
    if (session.last_call != session.call_at_last_tick) {
        session.call_at_last_tick = session.last_call;
        session.quiet_ticks = 0;
    } else if (session.lent_call != 0) {
        session.lent_call = 0;
        g_thread_unref(g_thread_new("reader", read_input, NULL));
    }
    session.ticking = ++session.quiet_ticks < TICKS_BEFORE_REST;
    return session.ticking;
}

/* Takes @exchange. Returns whether the calling thread is still the reader. */
static gboolean
dispatch(TrExchange *exchange)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session.lock);
    if (session.stopped) {
        tr_exchange_free(exchange);
        return FALSE;
    }
    if (++session.unanswered > MAX_UNANSWERED)
        tr_exchange_refuse(exchange, TR_RPC_INTERNAL,
                           "Too many requests are waiting. Send this one again after an answer.");

    guint64 lent_call = 0;
    if (tr_exchange_accept(exchange, session.runtime)) {
        if (session.unanswered > 1 || tr_lines_has_more(&session.lines)) {
            g_thread_pool_push(session.workers, exchange, NULL);
            return TRUE;
        }
        lent_call = session.lent_call = ++session.last_call;
        if (!session.ticking)
            g_timeout_add(TICK_MS, tick, NULL);
        session.ticking = TRUE;
    }
    g_clear_pointer(&locker, g_mutex_locker_free);
    return respond(exchange, lent_call);
}

static gpointer
read_input(gpointer unused)
{
    const char *line;
    gsize length;
    while (tr_lines_next(&session.lines, TR_MAX_MESSAGE_BYTES, &line, &length)) {
        if (!dispatch(tr_exchange_new(line, length, FALSE)))
            return NULL;
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session.lock);
    session.input_ended = TRUE;
    g_timeout_add(session.unanswered > 0 ? FINISH_AFTER_INPUT_MS : 0, request_stop_once, NULL);
    return NULL;
}

static void
finish_calls(void)
{
    gint64 deadline = g_get_monotonic_time() + FINISH_AFTER_CANCEL_MS * G_TIME_SPAN_MILLISECOND;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session.lock);
    session.stopped = TRUE;
    tr_runtime_cancel(session.runtime, NULL);
    while (session.unanswered > 0) {
        /* A call is stuck on a dead server, or on a client that reads no more. */
        if (!g_cond_wait_until(&session.answered, &session.lock, deadline))
            _Exit(EXIT_SUCCESS);
    }
}

void
tr_stdio_serve(const TrServer *server)
{
    session.lines.read = tr_platform_read_stdin;
    session.runtime = tr_runtime_new(server);
    session.workers = g_thread_pool_new(respond_on_worker, NULL, MAX_WORKERS, FALSE, NULL);
    tr_platform_on_stop(request_stop, NULL);
    g_thread_unref(g_thread_new("reader", read_input, NULL));
    while (!session.must_stop)
        g_main_context_iteration(NULL, TRUE);

    finish_calls();
    g_thread_pool_free(session.workers, FALSE, TRUE);
    tr_runtime_free(session.runtime);
}
