/* db_health: what is wrong with a database, worst first, each with the SQL that would mend it. */
#pragma once

#include "mcp/tool.h"

extern const TrTool tr_tool_health;
