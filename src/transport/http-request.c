/* What a handler can ask of a request, and its reply. */
#include "base/json-writer.h"
#include "transport/http-private.h"

#include <string.h>

/* A comment this often keeps a quiet stream from timing out. */
#define KEEP_ALIVE_SECONDS 10

const char *
tr_http_header(TrHttpRequest *request, const char *name)
{
    TrHttpTransfer *transfer = (TrHttpTransfer *)request;
    return MHD_lookup_connection_value(transfer->connection, MHD_HEADER_KIND, name);
}

const char *
tr_http_bearer(TrHttpRequest *request)
{
    static const char scheme[] = "Bearer ";
    const char *value = tr_http_header(request, "Authorization");
    if (value == NULL || g_ascii_strncasecmp(value, scheme, strlen(scheme)) != 0)
        return NULL;
    value += strlen(scheme);
    return value + strspn(value, " ");
}

gboolean
tr_http_host_is_loopback(TrHttpRequest *request)
{
    char expected[32];
    g_snprintf(expected, sizeof expected, "127.0.0.1:%u", ((TrHttpTransfer *)request)->port);
    return g_strcmp0(tr_http_header(request, "Host"), expected) == 0;
}

void
tr_http_add_header(TrHttpRequest *request, const char *name, const char *value)
{
    TrHttpTransfer *transfer = (TrHttpTransfer *)request;
    g_ptr_array_add(transfer->headers, g_strdup(name));
    g_ptr_array_add(transfer->headers, g_strdup(value));
}

static void
set_response(TrHttpRequest *request, guint status, const char *type, struct MHD_Response *response)
{
    TrHttpTransfer *transfer = (TrHttpTransfer *)request;
    g_clear_pointer(&transfer->response, MHD_destroy_response);
    transfer->response = response;
    request->status = status;
    if (type != NULL)
        MHD_add_response_header(response, "Content-Type", type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
}

void
tr_http_reply(TrHttpRequest *request, guint status, const char *type, const char *body,
              gssize length)
{
    gsize size = body == NULL ? 0 : length < 0 ? strlen(body) : (gsize)length;
    set_response(request, status, type,
                 MHD_create_response_from_buffer(size, (void *)body, MHD_RESPMEM_MUST_COPY));
}

void
tr_http_refuse(TrHttpRequest *request, guint status, const char *message)
{
    g_autoptr(GString) body = g_string_new("{");
    tr_json_string(body, "error", message);
    tr_json_end_object(body);
    tr_http_reply(request, status, "application/json", body->str, (gssize)body->len);
}

void
tr_http_send_event(TrHttpRequest *request, const char *text)
{
    GString *event = g_string_new("data: ");
    g_string_append(g_string_append(event, text), "\n\n");
    g_async_queue_push(((TrHttpTransfer *)request)->events, event);
}

static gpointer
produce_events(gpointer data)
{
    TrHttpTransfer *transfer = data;
    transfer->produce(&transfer->request, transfer->produce_data);
    g_async_queue_push(transfer->events, g_string_new(NULL));
    return NULL;
}

static void
free_string(gpointer string)
{
    g_string_free(string, TRUE);
}

static ssize_t
read_events(void *data, uint64_t position, char *buffer, size_t size)
{
    TrHttpTransfer *transfer = data;
    if (transfer->unsent == NULL)
        transfer->unsent =
            g_async_queue_timeout_pop(transfer->events, KEEP_ALIVE_SECONDS * G_USEC_PER_SEC);
    if (transfer->unsent == NULL)
        transfer->unsent = g_string_new(":\n\n");
    if (transfer->unsent->len == 0)
        return MHD_CONTENT_READER_END_OF_STREAM;

    gsize count = MIN(size, transfer->unsent->len);
    memcpy(buffer, transfer->unsent->str, count);
    if (g_string_erase(transfer->unsent, 0, (gssize)count)->len == 0)
        g_clear_pointer(&transfer->unsent, free_string);
    return (ssize_t)count;
}

void
tr_http_reply_events(TrHttpRequest *request, TrHttpHandler *produce, gpointer data)
{
    TrHttpTransfer *transfer = (TrHttpTransfer *)request;
    transfer->produce = produce;
    transfer->produce_data = data;
    transfer->events = g_async_queue_new_full(free_string);
    set_response(
        request, MHD_HTTP_OK, "text/event-stream",
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 32768, read_events, transfer, NULL));
    tr_http_add_header(request, "X-Accel-Buffering", "no");
}

enum MHD_Result
tr_http_transfer_send(TrHttpTransfer *transfer)
{
    if (transfer->produce != NULL)
        transfer->producer = g_thread_new("events", produce_events, transfer);
    /* The library refuses a value with a line break. */
    for (guint i = 0; i < transfer->headers->len; i += 2)
        MHD_add_response_header(transfer->response, transfer->headers->pdata[i],
                                transfer->headers->pdata[i + 1]);
    return MHD_queue_response(transfer->connection, transfer->request.status, transfer->response);
}

void
tr_http_transfer_end_reply(TrHttpTransfer *transfer)
{
    g_clear_pointer(&transfer->producer, g_thread_join);
    g_clear_pointer(&transfer->events, g_async_queue_unref);
    g_clear_pointer(&transfer->unsent, free_string);
    g_clear_pointer(&transfer->response, MHD_destroy_response);
    g_clear_pointer(&transfer->headers, g_ptr_array_unref);
}
