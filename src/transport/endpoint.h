/* MCP over Streamable HTTP, in both eras. The service that owns the path checks the caller first,
 * in its `admit`, and hands the request over from its `handle`. */
#pragma once

#include "mcp/server.h"
#include "transport/client-table.h"
#include "transport/http.h"

/* With @clients, each client has a runtime that lasts. With NULL nothing is kept between requests,
 * and no session id is given out. Tools get request->subject as call->subject. */
void tr_endpoint_handle(TrHttpRequest *request, const TrServer *server, TrClientTable *clients);
