/* db_explain: a query's plan, then the indexes and sizes of the tables that it reads. */
#pragma once

#include "mcp/tool.h"

extern const TrTool tr_tool_explain;
