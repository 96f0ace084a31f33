/* What each engine supplies. Tools use db/db.h instead.
 *
 * A session is used by one thread at a time. Each function may block. When @cancel, which may be
 * NULL, is cancelled from another thread, the driver stops the statement on the server and fails
 * with G_IO_ERROR_CANCELLED. Every statement runs under the connection's timeout_ms. */
#pragma once

#include "connections/connection.h"
#include "sql/lexer.h"

typedef enum {
    TR_VALUE_NULL,
    TR_VALUE_TEXT,    /* the server's own text: also decimals, floats, times and JSON */
    TR_VALUE_INTEGER, /* digits with an optional minus, of any size */
    TR_VALUE_BOOLEAN, /* "t" or "f" */
    TR_VALUE_BINARY,  /* the bytes themselves */
    TR_VALUE_HEX,     /* binary as PostgreSQL sends it: \x, then two digits for each byte */
} TrValueKind;

typedef struct {
    TrValueKind kind;
    const char *data; /* need not end in NUL */
    gsize length;
} TrValue;

typedef struct {
    const char *name;
    const char *type; /* the engine's short name for it, or NULL when it is not known yet */
} TrResultColumn;

/* Takes rows as they arrive. All that it is given is borrowed for that call only. */
typedef struct TrSink TrSink;
struct TrSink {
    /* Comes first, also when there are no rows. A retry calls it again, which starts afresh. */
    void (*begin)(TrSink *sink, const TrResultColumn *columns, guint count);
    /* One value for each column. FALSE: no more are wanted, so stop soon, and succeed. */
    gboolean (*row)(TrSink *sink, const TrValue *values);
    /* Names a column's type later, at any time before the driver returns. */
    void (*set_type)(TrSink *sink, guint column, const char *type);
};

typedef enum {
    TR_UNKNOWN_NOTHING,
    TR_UNKNOWN_TABLE,
    TR_UNKNOWN_COLUMN,
} TrUnknownKind;

/* A user's query that tr_sql_check_query() has admitted. */
typedef struct {
    const char *sql;    /* one query, cut after its last token */
    const char *prefix; /* NULL, or our own words to run it under, such as "EXPLAIN ANALYZE " */
    guint max_rows;     /* the sink wants no more than this; 0 with a prefix, for all */

    /* Set by the driver when the server knows no such name, so that the nearest are offered. */
    TrUnknownKind unknown_kind;
    char *unknown_name; /* as the server gave it, qualified or not; the caller frees it */
} TrQuery;

typedef struct {
    TrSqlDialect dialect;

    /* Returns a session, which may keep a reference to @connection. */
    gpointer (*open)(const TrConnection *connection, GCancellable *cancel, GError **error);
    void (*close)(gpointer session);
    /* FALSE once the session is lost or in doubt. It makes no round trip. It is asked before and
     * after each use; when a reused session fails and is then unusable, the call is tried once
     * more on a new one. */
    gboolean (*is_usable)(gpointer session);

    /* Runs one statement of Trestle's own, read-only and unguarded. @params is NULL or ends in
     * NULL; they are text, for $1, $2 on PostgreSQL and for ? on the others. */
    gboolean (*run)(gpointer session, const char *sql, const char *const *params, TrSink *sink,
                    GCancellable *cancel, GError **error);
    /* Runs a user's query behind the engine's own layers of the guard: the server and the catalog.
     * Refuses with tr_db_refuse(), and reports the server's errors with tr_db_fail(). */
    gboolean (*query)(gpointer session, TrQuery *query, TrSink *sink, GCancellable *cancel,
                      GError **error);

    /* Resource paths of statements for .run. */
    const char *about_sql;        /* one row: product and version, user, database, whether the
                                     session has TLS, whether the user may do more than read */
    const char *table_names_sql;  /* one column: tables and views, as a query would name them */
    const char *column_names_sql; /* one column: the columns of the tables named by one parameter,
                                     which has no schema and no quotes */
} TrDriver;

extern const TrDriver tr_driver_postgresql;
extern const TrDriver tr_driver_mysql;
extern const TrDriver tr_driver_sqlite;
