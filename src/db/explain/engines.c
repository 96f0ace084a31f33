#include "db/explain/engines.h"

#include "base/json-reader.h"
#include "base/resource.h"
#include "base/text.h"
#include "sql/statement.h"

/* Bounds the search through a MySQL query's views. */
#define MAX_NAMES 200

static TrRows *
run_under(const TrPlan *plan, const char *prefix, GError **error)
{
    return tr_db_query_under(plan->db, prefix, plan->sql, plan->cancel, error);
}

static void
add_table(TrPlan *plan, const char *schema, const char *name)
{
    GString *label = g_string_new(NULL);
    if (schema != NULL) {
        tr_text_append_quoted(label, schema, '"');
        g_string_append_c(label, '.');
    }
    tr_text_append_quoted(label, name, '"');
    g_ptr_array_add(plan->tables, g_string_free(label, FALSE));
}

/* One column is the plan's own text. Several are a table, written with its heading. */
static void
write_rows(const TrRows *rows, GString *out)
{
    guint width = tr_rows_width(rows);
    for (guint i = 0; width > 1 && i < width; i++)
        g_string_append_printf(out, "%s%s", tr_rows_name(rows, i), i + 1 < width ? " | " : "\n");
    for (guint row = 0; row < tr_rows_count(rows); row++) {
        for (guint i = 0; i < width; i++) {
            const char *text = tr_rows_text(rows, row, i);
            g_string_append(out, i > 0 ? " | " : "");
            g_string_append(out, text != NULL && *text != '\0' ? text : "-");
        }
        if (out->str[out->len - 1] != '\n')
            g_string_append_c(out, '\n');
    }
}

static gboolean
write_plan_under(TrPlan *plan, const char *prefix, GError **error)
{
    g_autoptr(TrRows) rows = run_under(plan, prefix, error);
    if (rows != NULL)
        write_rows(rows, plan->text);
    return rows != NULL;
}

static JsonNode *
parse_group(const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    return tr_json_parse(text, -1, NULL);
}

static gboolean
explain_postgresql(TrPlan *plan, GError **error)
{
    if (!write_plan_under(plan, plan->analyze ? "EXPLAIN (ANALYZE, BUFFERS) " : "EXPLAIN ", error))
        return FALSE;

    /* Only the verbose plan has schemas. It can nest deeper than our JSON reader goes, so the two
     * members are picked from its lines. */
    g_autoptr(TrRows) verbose = run_under(plan, "EXPLAIN (VERBOSE, FORMAT JSON) ", error);
    if (verbose == NULL)
        return FALSE;
    g_autoptr(GRegex) relation =
        g_regex_new("^ *\"Relation Name\": (\".*\"),\n *\"Schema\": (\".*\"),$",
                    G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(relation, tr_rows_text(verbose, 0, 0), 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autoptr(JsonNode) name = parse_group(match, 1);
        g_autoptr(JsonNode) schema = parse_group(match, 2);
        if (name != NULL && schema != NULL)
            add_table(plan, tr_json_as_string(schema), tr_json_as_string(name));
    }
    return TRUE;
}

/* A MySQL plan shows aliases, so the tables come from the query and the views that it names. */
static gboolean
add_mysql_tables(TrPlan *plan, const char *sql, const char *database, guint *names_left,
                 GError **error)
{
    g_autoptr(GPtrArray) names = tr_sql_list_relations(TR_SQL_MYSQL, sql);
    for (guint i = 0; i<names->len && * names_left> 0; i++) {
        const TrSqlName *name = names->pdata[i];
        const char *schema = name->schema != NULL ? name->schema : database;
        if (schema == NULL)
            continue;
        --*names_left;
        g_autoptr(TrRows) view =
            tr_db_fetch(plan->db, tr_resource_text("db/explain/sql/mysql-view.sql"),
                        (const char *const[]){schema, name->name, NULL}, plan->cancel, error);
        if (view == NULL)
            return FALSE;
        if (tr_rows_count(view) == 0)
            add_table(plan, schema, name->name);
        else if (!add_mysql_tables(plan, tr_rows_text(view, 0, 0), schema, names_left, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean
explain_mysql(TrPlan *plan, GError **error)
{
    g_autoptr(TrRows) server = tr_db_fetch(
        plan->db, tr_resource_text("db/explain/sql/mysql-server.sql"), NULL, plan->cancel, error);
    if (server == NULL)
        return FALSE;
    /* Without FORMAT, MariaDB would take the query "TABLE item" as ANALYZE TABLE, which writes. */
    const char *prefix =
        tr_rows_bool(server, 0, 0)
            ? (plan->analyze ? "EXPLAIN ANALYZE FORMAT=TREE " : "EXPLAIN FORMAT=TREE ")
            : (plan->analyze ? "ANALYZE FORMAT=TRADITIONAL " : "EXPLAIN FORMAT=TRADITIONAL ");
    guint names_left = MAX_NAMES;
    return write_plan_under(plan, prefix, error) &&
           add_mysql_tables(plan, plan->sql, tr_rows_text(server, 0, 1), &names_left, error);
}

/* Each row is a step's number, its parent's, nothing, and its text. A parent comes first. */
static void
write_sqlite_steps(const TrRows *steps, GString *out)
{
    g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (guint row = 0; row < tr_rows_count(steps); row++) {
        gint64 step = tr_rows_int(steps, row, 0);
        while (parents->len > 0 &&
               g_array_index(parents, gint64, parents->len - 1) != tr_rows_int(steps, row, 1))
            g_array_set_size(parents, parents->len - 1);
        g_string_append_printf(out, "%*s%s\n", (int)(2 * parents->len), "",
                               tr_rows_text(steps, row, 3));
        g_array_append_val(parents, step);
    }
}

typedef struct {
    TrSink sink;
    guint64 rows;
} Counter;

static void
start_count(TrSink *sink, const TrResultColumn *columns, guint count)
{
    ((Counter *)sink)->rows = 0;
}

static gboolean
count_row(TrSink *sink, const TrValue *values)
{
    ((Counter *)sink)->rows++;
    return TRUE;
}

static void
ignore_type(TrSink *sink, guint column, const char *type)
{
}

/* SQLite does not time the steps of a plan, so the query is timed as a whole. */
static gboolean
time_sqlite_query(TrPlan *plan, GError **error)
{
    Counter counter = {{start_count, count_row, ignore_type}};
    gint64 start = g_get_monotonic_time();
    if (!tr_db_query(plan->db, plan->sql, G_MAXINT, &counter.sink, plan->cancel, error))
        return FALSE;
    char ms[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(ms, sizeof ms, "%.3f", (double)(g_get_monotonic_time() - start) / 1000);
    g_string_append_printf(plan->text, "actual rows=%" G_GUINT64_FORMAT " time=%s ms\n",
                           counter.rows, ms);
    return TRUE;
}

/* The plan shows aliases, but the compiled program opens each table and index by its first page. */
static gboolean
add_sqlite_tables(TrPlan *plan, GError **error)
{
    enum { OPCODE = 1, ROOT_PAGE = 3 };
    g_autoptr(TrRows) program = run_under(plan, "EXPLAIN ", error);
    if (program == NULL)
        return FALSE;
    g_autoptr(GString) pages = g_string_new("[0");
    for (guint row = 0; row < tr_rows_count(program); row++)
        if (g_strv_contains((const char *const[]){"OpenRead", "ReopenIdx", NULL},
                            tr_rows_text(program, row, OPCODE)))
            g_string_append_printf(pages, ",%s", tr_rows_text(program, row, ROOT_PAGE));
    g_string_append_c(pages, ']');

    g_autoptr(TrRows) tables =
        tr_db_fetch(plan->db, tr_resource_text("db/explain/sql/sqlite-tables.sql"),
                    (const char *const[]){pages->str, NULL}, plan->cancel, error);
    for (guint row = 0; tables != NULL && row < tr_rows_count(tables); row++)
        add_table(plan, NULL, tr_rows_text(tables, row, 0));
    return tables != NULL;
}

static gboolean
explain_sqlite(TrPlan *plan, GError **error)
{
    g_autoptr(TrRows) steps = run_under(plan, "EXPLAIN QUERY PLAN ", error);
    if (steps == NULL)
        return FALSE;
    write_sqlite_steps(steps, plan->text);
    return (!plan->analyze || time_sqlite_query(plan, error)) && add_sqlite_tables(plan, error);
}

const TrPlanner *
tr_planner_for(TrSqlDialect dialect)
{
    static const TrPlanner planners[] = {
        [TR_SQL_POSTGRESQL] = {explain_postgresql, "db/explain/sql/postgresql-size.sql"},
        [TR_SQL_MYSQL] = {explain_mysql, "db/explain/sql/mysql-size.sql"},
        [TR_SQL_SQLITE] = {explain_sqlite},
    };
    return &planners[dialect];
}
