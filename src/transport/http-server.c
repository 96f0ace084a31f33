/* Listening, and a request's way from its head to its end. */
#include "base/cancel.h"
#include "base/error.h"
#include "transport/http-private.h"

#include <gio/gnetworking.h>
#include <string.h>

#define WATCH_INTERVAL_MS 100
/* A refused body up to this size is read and dropped, since a client that is cut off while it
 * sends never sees the reason. */
#define MAX_DROPPED_BYTES ((guint64)256 * 1024 * 1024)

struct TrHttpServer {
    TrHttpService service;
    gpointer data;
    GSocket *listener;
    guint16 port;
    struct MHD_Daemon *daemon;
    GThread *watcher;

    GMutex lock; /* guards the rest */
    GCond changed;
    GQueue transfers;
    gboolean draining, stopping;
};

/* A handler that blocks does not read its socket, so this thread looks for clients that left. */
static gpointer
watch_clients(gpointer data)
{
    TrHttpServer *server = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    while (!server->stopping) {
        g_cond_wait_until(&server->changed, &server->lock,
                          g_get_monotonic_time() + WATCH_INTERVAL_MS * G_TIME_SPAN_MILLISECOND);
        for (GList *link = server->transfers.head; link != NULL; link = link->next) {
            TrHttpTransfer *transfer = link->data;
            char byte;
            if (recv(transfer->socket, &byte, 1, MSG_PEEK) == 0) /* the socket never blocks */
                tr_cancel_soon(transfer->request.gone);
        }
    }
    return NULL;
}

static TrHttpTransfer *
begin_transfer(TrHttpServer *server, struct MHD_Connection *connection, const char *method,
               const char *path)
{
    TrHttpTransfer *transfer = g_new0(TrHttpTransfer, 1);
    transfer->request = (TrHttpRequest){
        .method = g_strdup(method),
        .path = g_strdup(path),
        .body = g_string_new(NULL),
        .gone = g_cancellable_new(),
        .started = g_get_monotonic_time(),
    };
    transfer->connection = connection;
    transfer->port = server->port;
    transfer->socket =
        (int)MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    transfer->headers = g_ptr_array_new_with_free_func(g_free);
    transfer->link.data = transfer;

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    g_queue_push_tail_link(&server->transfers, &transfer->link);
    if (server->draining)
        tr_http_add_header(&transfer->request, "Connection", "close");
    if (server->stopping)
        g_cancellable_cancel(transfer->request.gone);
    return transfer;
}

static void
end_transfer(void *data, struct MHD_Connection *connection, void **slot,
             enum MHD_RequestTerminationCode how)
{
    TrHttpServer *server = data;
    TrHttpTransfer *transfer = g_steal_pointer(slot);
    if (transfer == NULL)
        return;
    TrHttpRequest *request = &transfer->request;
    if (how != MHD_REQUEST_TERMINATED_COMPLETED_OK)
        g_cancellable_cancel(request->gone);
    tr_http_transfer_end_reply(transfer);
    if (server->service.finished != NULL)
        server->service.finished(request, server->data);

    g_mutex_lock(&server->lock);
    g_queue_unlink(&server->transfers, &transfer->link);
    if (server->draining)
        g_cond_broadcast(&server->changed);
    g_mutex_unlock(&server->lock);

    g_free((char *)request->method);
    g_free((char *)request->path);
    g_string_free(request->body, TRUE);
    g_object_unref(request->gone);
    g_free(request->subject);
    g_free(request->note);
    g_free(transfer);
}

/* A proxy in front could take the other copy of such a header, or the other length. */
static enum MHD_Result
refuse_repeats(void *data, enum MHD_ValueKind kind, const char *name, const char *value)
{
    static const char *const single[] = {"Host", "Origin", "Authorization", "Content-Length",
                                         "Transfer-Encoding"};
    TrHttpRequest *request = data;
    for (gsize i = 0; i < G_N_ELEMENTS(single); i++) {
        if (g_ascii_strcasecmp(name, single[i]) == 0 && tr_http_header(request, name) != value)
            tr_http_refuse(request, MHD_HTTP_BAD_REQUEST, "A header is repeated. Send it once.");
    }
    return MHD_YES;
}

static void
refuse_size(TrHttpServer *server, TrHttpRequest *request)
{
    g_autofree char *limit = g_format_size_full(server->service.max_body, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *text = g_strdup_printf("The body is over the limit of %s.", limit);
    tr_http_refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, text);
}

static enum MHD_Result
take_head(TrHttpServer *server, TrHttpTransfer *transfer)
{
    TrHttpRequest *request = &transfer->request;
    const char *declared = tr_http_header(request, "Content-Length");
    guint64 length = declared != NULL ? g_ascii_strtoull(declared, NULL, 10) : 0;
    MHD_get_connection_values(transfer->connection, MHD_HEADER_KIND, refuse_repeats, request);
    if (declared != NULL && tr_http_header(request, "Transfer-Encoding") != NULL)
        tr_http_refuse(request, MHD_HTTP_BAD_REQUEST, "Send one length for the body.");
    if (request->status != 0)
        return tr_http_transfer_send(transfer); /* an early reply closes the connection */

    server->service.admit(request, server->data);
    if (request->status == 0 && length > server->service.max_body)
        refuse_size(server, request);
    if (request->status != 0 &&
        (length > MAX_DROPPED_BYTES || tr_http_header(request, "Expect") != NULL))
        return tr_http_transfer_send(transfer);
    return MHD_YES;
}

static enum MHD_Result
take_body(TrHttpServer *server, TrHttpTransfer *transfer, const char *bytes, gsize count)
{
    TrHttpRequest *request = &transfer->request;
    transfer->received += count;
    if (request->status == 0 && transfer->received > server->service.max_body)
        refuse_size(server, request);
    if (request->status == 0)
        g_string_append_len(request->body, bytes, (gssize)count);
    return transfer->received <= MAX_DROPPED_BYTES ? MHD_YES : MHD_NO;
}

/* Called for the head, for each piece of the body, and once more at its end. */
static enum MHD_Result
take_request(void *data, struct MHD_Connection *connection, const char *path, const char *method,
             const char *version, const char *bytes, size_t *count, void **slot)
{
    TrHttpServer *server = data;
    TrHttpTransfer *transfer = *slot;
    if (transfer == NULL) {
        *slot = transfer = begin_transfer(server, connection, method, path);
        /* Too late for this server. With no reply at all, a proxy can try another. */
        if (g_cancellable_is_cancelled(transfer->request.gone))
            return MHD_NO;
        return take_head(server, transfer);
    }
    if (*count > 0) {
        enum MHD_Result result = take_body(server, transfer, bytes, *count);
        *count = 0;
        return result;
    }
    if (transfer->request.status == 0)
        server->service.handle(&transfer->request, server->data);
    return tr_http_transfer_send(transfer);
}

/* Paths are compared as sent, so that /m%63p is not /mcp. Nothing reads the query. */
static size_t
keep_escapes(void *data, struct MHD_Connection *connection, char *text)
{
    return strlen(text);
}

static gboolean
listen_on(TrHttpServer *server, const char *address, guint16 port, GError **error)
{
    g_autoptr(GSocketAddress) wanted = g_inet_socket_address_new_from_string(address, port);
    if (wanted == NULL)
        return tr_fail(error, TR_ERROR_INVALID,
                       _("\"%s\" is not an IP address. Give one such as 127.0.0.1."), address);
    server->listener = g_socket_new(g_socket_address_get_family(wanted), G_SOCKET_TYPE_STREAM,
                                    G_SOCKET_PROTOCOL_TCP, error);
    if (server->listener == NULL)
        return FALSE;
    g_socket_set_listen_backlog(server->listener, TR_HTTP_MAX_CONNECTIONS);

    g_autoptr(GError) cause = NULL;
    if (!g_socket_bind(server->listener, wanted, TRUE, &cause) ||
        !g_socket_listen(server->listener, &cause)) {
        if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
            return tr_fail(error, TR_ERROR_CONFLICT,
                           _("Port %u is in use by another program, which was left alone. "
                             "Choose another port."),
                           port);
        return tr_fail(error, TR_ERROR_UNAVAILABLE,
                       _("Cannot listen on port %u: %s. Choose another address or port."), port,
                       cause->message);
    }
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(server->listener, error);
    if (bound != NULL)
        server->port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
    return bound != NULL;
}

TrHttpServer *
tr_http_server_new(const char *address, guint16 port, const TrHttpService *service, gpointer data,
                   GError **error)
{
    g_autoptr(TrHttpServer) server = g_new0(TrHttpServer, 1);
    server->service = *service;
    server->data = data;
    g_mutex_init(&server->lock);
    g_cond_init(&server->changed);
    if (!listen_on(server, address, port, error))
        return NULL;

    /* clang-format off */
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC,
        0, NULL, NULL, take_request, server,
        MHD_OPTION_LISTEN_SOCKET, (MHD_socket)g_socket_get_fd(server->listener),
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)TR_HTTP_MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)TR_HTTP_IDLE_SECONDS,
        MHD_OPTION_STRICT_FOR_CLIENT, 1,
        MHD_OPTION_NOTIFY_COMPLETED, end_transfer, server,
        MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
        MHD_OPTION_END);
    /* clang-format on */
    if (server->daemon == NULL)
        return tr_fail_null(error, TR_ERROR_FAILED,
                            _("Cannot start the HTTP server: the system has no thread or "
                              "descriptor to spare."));
    server->watcher = g_thread_new("http-watch", watch_clients, server);
    return g_steal_pointer(&server);
}

guint16
tr_http_server_port(const TrHttpServer *server)
{
    return server->port;
}

void
tr_http_server_drain(TrHttpServer *server, guint seconds)
{
    gint64 deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    MHD_quiesce_daemon(server->daemon); /* also hands the listener back to us */
    g_socket_shutdown(server->listener, TRUE, TRUE, NULL);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    server->draining = TRUE;
    while (server->transfers.length > 0 &&
           g_cond_wait_until(&server->changed, &server->lock, deadline))
        ;
    server->stopping = TRUE;
}

void
tr_http_server_free(TrHttpServer *server)
{
    if (server->daemon != NULL) {
        tr_http_server_drain(server, 0);
        g_mutex_lock(&server->lock);
        for (GList *link = server->transfers.head; link != NULL; link = link->next)
            tr_cancel_soon(((TrHttpRequest *)link->data)->gone);
        g_cond_broadcast(&server->changed);
        g_mutex_unlock(&server->lock);
        g_thread_join(server->watcher);
        MHD_stop_daemon(server->daemon);
    }
    g_clear_object(&server->listener);
    g_cond_clear(&server->changed);
    g_mutex_clear(&server->lock);
    g_free(server);
}
