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

/* Whether two names differ in nothing but letter case. */
gboolean tr_names_equal(const char *a, const char *b);

/* The column of exactly that name, else one that differs only in letter case, else NULL. */
const TrColumn *tr_table_find_column(const TrTable *table, const char *name);

/* Returns (transfer full) the last part of `name` or `namespace.name`, without quotes, and puts the
 * first or NULL in @namespace (optional, transfer full). */
char *tr_table_name_split(const char *typed, char **namespace);
/* The table that @typed names to the letter, which no further table could change; or NULL. */
TrTable *tr_schema_find_exactly(const TrSchema *schema, const char *typed);

/* An index of a schema's tables as they are now. It builds itself when a name first needs it. */
typedef struct TrTableFinder TrTableFinder;
TrTableFinder *tr_table_finder_new(const TrSchema *schema);
void tr_table_finder_free(TrTableFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrTableFinder, tr_table_finder_free)

/* Finds `name` or `namespace.name`, quoted or not; letter case matters only to tell two apart.
 * The error gives the nearest real names, or the candidates when there are several. */
TrTable *tr_table_finder_find(TrTableFinder *finder, const char *typed, GError **error);
