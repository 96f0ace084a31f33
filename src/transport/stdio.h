#pragma once

#include "mcp/server.h"

/* Serves one client on standard input and output, and runs the default main context, until input
 * ends or the process is asked to stop. Running calls are then cancelled. If one does not return
 * in time, the process exits from here. */
void tr_stdio_serve(const TrServer *server);
