/* How each engine is asked for a plan. The user's query always goes through the guard. */
#pragma once

#include "db/db.h"

typedef struct {
    TrDb *db;
    const char *sql;
    gboolean analyze;
    GCancellable *cancel;

    GString *text;     /* the plan, with a line end after each line */
    GPtrArray *tables; /* the stored tables that it reads, as quoted names; maybe more than once */
} TrPlan;

typedef struct {
    /* Appends to .text and .tables. */
    gboolean (*explain)(TrPlan *plan, GError **error);
    /* Resource path of a statement that takes a table's schema and name, and gives the bytes of its
     * rows and of its indexes; or NULL where that would mean reading the whole table. */
    const char *size_sql;
} TrPlanner;

const TrPlanner *tr_planner_for(TrSqlDialect dialect);
