/* Names as a query would spell them, and tables by the names that people type. */
#pragma once

#include "schema/model.h"

/* Appends @name, in the dialect's quotes if it needs them. */
void tr_schema_write_name(const TrSchema *schema, const char *name, GString *out);
/* Appends the name, after its namespace unless that is NULL or the default one. */
void tr_schema_write_qualified(const TrSchema *schema, const char *namespace, const char *name,
                               GString *out);
/* Returns (transfer full) the same for a table. */
char *tr_table_label(const TrTable *table);

/* Finds `name` or `namespace.name`, quoted or not; letter case matters only to tell two apart.
 * The error gives the nearest real names, or the candidates when there are several. */
TrTable *tr_schema_find_table(const TrSchema *schema, const char *typed, GError **error);
