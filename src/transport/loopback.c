#include "transport/loopback.h"

#include "base/secret.h"
#include "mcp/exchange.h"
#include "transport/endpoint.h"

#include <string.h>

struct TrLoopback {
    const TrServer *server;
    char *token;
    char *url;
    TrClientTable *clients;
    TrHttpServer *http;
};

/* A web page can reach loopback too, but not without an Origin, or its own name as the Host. */
static void
admit(TrHttpRequest *request, gpointer data)
{
    const TrLoopback *loopback = data;
    const char *origin = tr_http_header(request, "Origin");
    if ((origin != NULL && *origin != '\0') || !tr_http_host_is_loopback(request)) {
        tr_http_refuse(request, 403, "Connect to 127.0.0.1 by that address, and send no Origin.");
    } else if (!tr_secret_equal(tr_http_bearer(request), loopback->token)) {
        tr_http_add_header(request, "WWW-Authenticate", "Bearer");
        tr_http_refuse(request, 401, "Send this server's token as \"Authorization: Bearer\".");
    } else if (!g_str_equal(request->path, "/mcp")) {
        tr_http_refuse(request, 404, "The only path is /mcp.");
    }
}

static void
handle(TrHttpRequest *request, gpointer data)
{
    const TrLoopback *loopback = data;
    tr_endpoint_handle(request, loopback->server, loopback->clients);
}

gboolean
tr_loopback_token_is_valid(const char *token)
{
    for (const char *at = token; at != NULL && *at != '\0'; at++) {
        if (!g_ascii_isgraph(*at))
            return FALSE;
    }
    return token != NULL && strlen(token) >= TR_TOKEN_MIN_LENGTH;
}

TrLoopback *
tr_loopback_new(const TrServer *server, guint16 port, const char *token, GError **error)
{
    static const TrHttpService service = {TR_MAX_MESSAGE_BYTES, admit, handle};
    g_return_val_if_fail(tr_loopback_token_is_valid(token), NULL);

    g_autoptr(TrLoopback) loopback = g_new0(TrLoopback, 1);
    loopback->server = server;
    loopback->token = g_strdup(token);
    loopback->clients = tr_client_table_new(server);
    loopback->http = tr_http_server_new("127.0.0.1", port, &service, loopback, error);
    if (loopback->http == NULL)
        return NULL;
    loopback->url = g_strdup_printf("http://127.0.0.1:%u/mcp", tr_http_server_port(loopback->http));
    return g_steal_pointer(&loopback);
}

const char *
tr_loopback_url(const TrLoopback *loopback)
{
    return loopback->url;
}

void
tr_loopback_free(TrLoopback *loopback)
{
    tr_client_table_cancel_all(loopback->clients);
    g_clear_pointer(&loopback->http, tr_http_server_free);
    tr_client_table_free(loopback->clients);
    g_free(loopback->token);
    g_free(loopback->url);
    g_free(loopback);
}
