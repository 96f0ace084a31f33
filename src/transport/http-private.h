/* What the server's own files share about a request. */
#pragma once

#include "transport/http.h"

#include <microhttpd.h>

typedef struct {
    TrHttpRequest request; /* first, so that each casts to the other */
    struct MHD_Connection *connection;
    guint16 port;
    int socket;
    guint64 received; /* bytes of body, kept or not */
    GList link;       /* in the server's list */

    GPtrArray *headers; /* of the reply: name, value, name, value… */
    struct MHD_Response *response;

    /* A reply of events. */
    TrHttpHandler *produce;
    gpointer produce_data;
    GThread *producer;
    GAsyncQueue *events; /* of GString; an empty one ends the stream */
    GString *unsent;
} TrHttpTransfer;

/* Hands the reply to libmicrohttpd. */
enum MHD_Result tr_http_transfer_send(TrHttpTransfer *transfer);
/* Waits for the producer of events, and frees what the reply holds. */
void tr_http_transfer_end_reply(TrHttpTransfer *transfer);
