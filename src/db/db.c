/* Statements on a borrowed session: the lexer's layer of the guard, one retry, and hints. */
#include "db/pool.h"

#include "base/error.h"
#include "base/resource.h"
#include "base/text.h"
#include "sql/statement.h"

#include <string.h>

#define MAX_NEAREST 3
#define MAX_TABLES_SEARCHED 12

const TrConnection *
tr_db_connection(const TrDb *db)
{
    return db->connection;
}

TrSqlDialect
tr_db_dialect(const TrDb *db)
{
    return db->driver->dialect;
}

/* Trestle's own statement, or else a user's query. */
typedef struct {
    const char *sql;
    const char *const *params;
    TrQuery *query;
} Work;

/* A session that the server dropped while it lay idle fails at its next use. Nothing here writes,
 * so the work is then done again on a new one. */
static gboolean
perform(TrDb *db, const Work *work, TrSink *sink, GCancellable *cancel, GError **error)
{
    const TrDriver *driver = db->driver;
    while (!g_cancellable_set_error_if_cancelled(cancel, error) &&
           tr_db_connect(db, cancel, error)) {
        g_autoptr(GError) fault = NULL;
        gboolean was_fresh = db->fresh;
        db->fresh = FALSE;
        if (work->query != NULL
                ? driver->query(db->session, work->query, sink, cancel, &fault)
                : driver->run(db->session, work->sql, work->params, sink, cancel, &fault))
            return TRUE;
        if (was_fresh || driver->is_usable(db->session) ||
            g_error_matches(fault, TR_ERROR, TR_ERROR_TIMEOUT)) {
            g_propagate_error(error, g_steal_pointer(&fault));
            break;
        }
    }
    return FALSE;
}

TrRows *
tr_db_fetch(TrDb *db, const char *sql, const char *const *params, GCancellable *cancel,
            GError **error)
{
    g_autoptr(TrRows) rows = tr_rows_new();
    if (!perform(db, &(Work){sql, params}, tr_rows_sink(rows), cancel, error))
        return NULL;
    return g_steal_pointer(&rows);
}

/* A hint is not worth a second error, so a failure adds no names. */
static void
add_names(TrDb *db, const char *resource, const char *table, GPtrArray *names, GCancellable *cancel)
{
    const char *params[] = {table, NULL};
    g_autoptr(TrRows) rows = tr_db_fetch(db, tr_resource_text(resource), params, cancel, NULL);
    for (guint i = 0; rows != NULL && i < tr_rows_count(rows); i++) {
        const char *name = tr_rows_text(rows, i, 0);
        if (table == NULL || !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(name));
    }
}

static const char *
last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL ? dot + 1 : name;
}

/* Compares without schemas and quotes, since leaving those out is the commonest mistake. */
static char *
find_nearest(const char *unknown, const GPtrArray *names)
{
    g_autoptr(GPtrArray) bare = g_ptr_array_new_null_terminated(names->len, g_free, TRUE);
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(bare,
                        g_strstrip(g_strdelimit(g_strdup(last_part(names->pdata[i])), "\"`", ' ')));
    if (bare->len == 0)
        return NULL;
    g_autofree char *nearest =
        tr_text_nearest(last_part(unknown), (const char *const *)bare->pdata, MAX_NEAREST);
    if (nearest == NULL)
        return NULL;

    g_auto(GStrv) chosen = g_strsplit(nearest, ", ", -1);
    g_autoptr(GPtrArray) found = g_ptr_array_new_null_terminated(MAX_NEAREST, NULL, TRUE);
    for (char **choice = chosen; *choice != NULL; choice++) {
        for (guint i = 0; i < bare->len && found->len < MAX_NEAREST; i++) {
            if (strcmp(*choice, bare->pdata[i]) == 0 &&
                !g_ptr_array_find(found, names->pdata[i], NULL))
                g_ptr_array_add(found, names->pdata[i]);
        }
    }
    return found->len > 0 ? g_strjoinv(", ", (char **)found->pdata) : NULL;
}

static char *
suggest_names(TrDb *db, const TrQuery *query, GCancellable *cancel)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (query->unknown_kind == TR_UNKNOWN_TABLE) {
        add_names(db, db->driver->table_names_sql, NULL, names, cancel);
    } else {
        g_autoptr(GPtrArray) tables = tr_sql_list_relations(tr_db_dialect(db), query->sql);
        for (guint i = 0; i < MIN(tables->len, MAX_TABLES_SEARCHED); i++) {
            const TrSqlName *table = tables->pdata[i];
            add_names(db, db->driver->column_names_sql, table->name, names, cancel);
        }
    }
    g_autofree char *nearest = find_nearest(query->unknown_name, names);
    if (nearest == NULL)
        return g_strdup(_("No real name is near it; db_read_schema lists them."));
    return g_strdup_printf(_("Nearest names: %s"), nearest);
}

static gboolean
run_guarded(TrDb *db, TrQuery query, TrSink *sink, GCancellable *cancel, GError **error)
{
    gsize length;
    query.sql = tr_text_skip_bom(query.sql); /* as when it was read from a file */
    if (!tr_sql_check_query(tr_db_dialect(db), query.sql, &length, error))
        return FALSE;
    g_autofree char *statement = g_strndup(query.sql, length);
    query.sql = statement;

    g_autoptr(GError) fault = NULL;
    gboolean done = perform(db, &(Work){.query = &query}, sink, cancel, &fault);
    if (!done && query.unknown_name != NULL) {
        g_autofree char *suggestion = suggest_names(db, &query, cancel);
        g_set_error(error, fault->domain, fault->code, "%s\n%s", fault->message, suggestion);
    } else if (!done) {
        g_propagate_error(error, g_steal_pointer(&fault));
    }
    g_free(query.unknown_name);
    return done;
}

gboolean
tr_db_query(TrDb *db, const char *sql, guint max_rows, TrSink *sink, GCancellable *cancel,
            GError **error)
{
    return run_guarded(db, (TrQuery){sql, .max_rows = max_rows}, sink, cancel, error);
}

TrRows *
tr_db_query_under(TrDb *db, const char *prefix, const char *sql, GCancellable *cancel,
                  GError **error)
{
    g_autoptr(TrRows) rows = tr_rows_new();
    if (!run_guarded(db, (TrQuery){sql, prefix}, tr_rows_sink(rows), cancel, error))
        return NULL;
    return g_steal_pointer(&rows);
}

void
tr_db_about_clear(TrDbAbout *about)
{
    g_clear_pointer(&about->server, g_free);
    g_clear_pointer(&about->user, g_free);
    g_clear_pointer(&about->database, g_free);
}

gboolean
tr_db_test(const TrConnection *connection, TrDbAbout *about, GCancellable *cancel, GError **error)
{
    g_autoptr(TrDbPool) pool = tr_db_pool_new();
    g_autoptr(TrDb) db = tr_db_borrow(pool, connection, cancel, error);
    if (db == NULL)
        return FALSE;
    g_autoptr(TrRows) rows =
        tr_db_fetch(db, tr_resource_text(db->driver->about_sql), NULL, cancel, error);
    if (rows == NULL)
        return FALSE;
    *about = (TrDbAbout){
        .server = g_strdup(tr_rows_text(rows, 0, 0)),
        .user = g_strdup(tr_rows_text(rows, 0, 1)),
        .database = g_strdup(tr_rows_text(rows, 0, 2)),
        .encrypted = tr_rows_bool(rows, 0, 3),
        .privileged = tr_rows_bool(rows, 0, 4),
    };
    return TRUE;
}

TrDb *
tr_db_for_call(const TrDatabases *databases, TrCall *call, GError **error)
{
    g_autoptr(TrConnection) connection =
        tr_catalogs_resolve(databases->catalogs, tr_arg_string(call, "catalog_id"), error);
    if (connection == NULL)
        return NULL;
    return tr_db_borrow(databases->pool, connection, call->cancel, error);
}
