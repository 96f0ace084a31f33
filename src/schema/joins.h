/* The fewest joins, along foreign keys in either direction, that connect some tables. */
#pragma once

#include "schema/model.h"

typedef struct {
    const TrTable *table;
    const TrForeignKey *key; /* joins `table` to an earlier step; NULL when it starts a new path */
} TrJoin;

/* Returns (transfer full) TrJoins. Each of @tables is joined, by a shortest path, to those before
 * it; one that no path reaches starts anew. The schema must have been through tr_schema_link(). */
GArray *tr_joins_find(const GPtrArray *tables);
