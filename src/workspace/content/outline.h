/* What a restore would take away and bring back, in lines that a person can check. */
#pragma once

#include "workspace/content/content.h"

/* Returns (transfer full) a line for the title and for each paragraph, image, node, edge, table,
 * column, constraint, index and relationship. Formatting and layout have none. */
GPtrArray *tr_content_outline(const TrContent *content);

/* Returns (transfer container) those of @lines that @others lack, or have fewer times. */
GPtrArray *tr_outline_subtract(const GPtrArray *lines, const GPtrArray *others);
