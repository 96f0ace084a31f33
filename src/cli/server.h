/* Which tools a SOURCE offers. */
#pragma once

#include "cli/source.h"
#include "mcp/server.h"

/* Touches no database and no keychain. */
TrServer *tr_server_for_source(const TrSource *source, GError **error);
