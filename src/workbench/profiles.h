/* The databases that the workbench may open. A profile is a TrConnection. */
#pragma once

#include "connections/connection.h"

/* Returns (transfer full) at least one TrConnection: the saved ones that @names lists, or with no
 * names those in PGWB_MCP_PROFILES, or else the one that the PG* variables describe.
 * Touches no database and no keychain. */
GPtrArray *tr_profiles_load(const char *const *names, GError **error);
