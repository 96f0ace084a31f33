/* What tools use to reach a database. Everything here may block: call it on a worker thread.
 * @cancel may be NULL. */
#pragma once

#include "connections/catalogs.h"
#include "db/rows.h"
#include "mcp/tool.h"

/* Open sessions, kept for reuse. Any thread may borrow. Making one touches no database. */
typedef struct TrDbPool TrDbPool;
TrDbPool *tr_db_pool_new(void);
/* Every TrDb must have been released. */
void tr_db_pool_free(TrDbPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrDbPool, tr_db_pool_free)

/* One borrowed session, for one thread. It reconnects by itself. */
typedef struct TrDb TrDb;
/* Reuses an idle session, opens one, or waits while the connection has its most in use. Sessions
 * are kept by the connection's name, and those of an edited connection are closed. */
TrDb *tr_db_borrow(TrDbPool *pool, const TrConnection *connection, GCancellable *cancel,
                   GError **error);
void tr_db_release(TrDb *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrDb, tr_db_release)

const TrConnection *tr_db_connection(const TrDb *db);
TrSqlDialect tr_db_dialect(const TrDb *db);

/* Runs one statement of Trestle's own, in a read-only transaction of its own, under the time
 * limit, with no guard. @params is NULL or ends in NULL; they are text, for $1, $2 on PostgreSQL
 * and for ? on the others. A failure leaves @db fit for the next statement. */
TrRows *tr_db_fetch(TrDb *db, const char *sql, const char *const *params, GCancellable *cancel,
                    GError **error);

/* Runs a user's @sql behind the whole guard, and gives @sink up to @max_rows rows. */
gboolean tr_db_query(TrDb *db, const char *sql, guint max_rows, TrSink *sink, GCancellable *cancel,
                     GError **error);

/* The same guard, but it runs @prefix, such as "EXPLAIN ANALYZE ", followed by @sql, and returns
 * all the rows. For the tables that @sql names, see tr_sql_list_relations(). */
TrRows *tr_db_query_under(TrDb *db, const char *prefix, const char *sql, GCancellable *cancel,
                          GError **error);

typedef struct {
    char *server; /* "PostgreSQL 15.8" */
    char *user;   /* NULL for SQLite */
    char *database;
    gboolean encrypted;
    gboolean privileged; /* the user may do more than read */
} TrDbAbout;
void tr_db_about_clear(TrDbAbout *about);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrDbAbout, tr_db_about_clear)

/* Connects afresh, fills @about, and disconnects. */
gboolean tr_db_test(const TrConnection *connection, TrDbAbout *about, GCancellable *cancel,
                    GError **error);

/* What the db toolset is added to a server with, so it is call->shared in each db_* tool. */
typedef struct {
    TrCatalogs *catalogs;
    TrDbPool *pool;
} TrDatabases;

/* Borrows a session for the call's catalog_id, which a tool declares with TR_DB_CATALOG_ARG. */
TrDb *tr_db_for_call(const TrDatabases *databases, TrCall *call, GError **error);

#define TR_DB_CATALOG_ARG                                                                          \
    {                                                                                              \
        "catalog_id", TR_ARG_ID, "From db_list_catalogs. Optional when there is only one.",        \
            .min = 1, .max = 200                                                                   \
    }
#define TR_DB_MAX_SQL 100000

/* The db_* tools. The list is in db/tools.c. */
extern const TrToolset tr_db_toolset;
