/* The workbench: 16 tools over PostgreSQL sessions that can write. */
#pragma once

#include "mcp/server.h"

/* Returns (transfer full) a server with the workbench's tools and no others. @profiles holds
 * PostgreSQL TrConnections, whose names become the profile ids; the server keeps a reference to
 * it. Nothing connects before session_open. */
TrServer *tr_workbench_server_new(GPtrArray *profiles);
