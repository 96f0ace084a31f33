/* The runtimes of the clients of one HTTP server. Any thread may call these. */
#pragma once

#include "mcp/runtime.h"

#define TR_MAX_HTTP_CLIENTS 16
#define TR_HTTP_CLIENT_IDLE_MINUTES 30

typedef struct TrClientTable TrClientTable;

/* A thread of the table's own expires idle clients. */
TrClientTable *tr_client_table_new(const TrServer *server);
/* No runtime may be held. */
void tr_client_table_free(TrClientTable *table);

/* Holds the runtime of @key open until it is released. With @create a missing one is made, if need
 * be in the place of the longest-idle client that owns nothing. NULL when unknown, or full. */
TrRuntime *tr_client_table_hold(TrClientTable *table, const char *key, gboolean create);
void tr_client_table_release(TrClientTable *table, TrRuntime *runtime);

/* Cancels the calls of a held runtime. It is freed when its last holder releases it. */
void tr_client_table_end(TrClientTable *table, TrRuntime *runtime);
/* Cancels every client's calls, before the server stops. */
void tr_client_table_cancel_all(TrClientTable *table);
