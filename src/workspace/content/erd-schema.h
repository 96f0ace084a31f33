/* An ERD in the model that live databases are read into, so that both are shown alike and can be
 * compared. */
#pragma once

#include "schema/model.h"
#include "workspace/content/erd.h"

/* Returns (transfer full) the tables, by name. */
TrSchema *tr_erd_to_schema(const TrErd *erd);

/* Returns (transfer full) a column's type with its sizes, which the app keeps apart. */
char *tr_erd_column_type(TrCells column);
