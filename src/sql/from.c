/* Finds the places where a query can name a table. */
#include "sql/statement.h"

#include <string.h>

#define MAX_RELATIONS 64

void
tr_sql_from_clear(TrSqlFrom *from)
{
    g_clear_pointer(&from->outer, g_byte_array_unref);
}

/* Only reserved words end a FROM clause, since any other may be a table's alias. */
static gboolean
ends_clause(const TrToken *token, const TrToken *last)
{
    return tr_token_is_any(token, TR_WORDS("select", "where", "group", "order", ";")) &&
           !tr_token_is_any(last, TR_WORDS(".", "within"));
}

gboolean
tr_sql_from_step(TrSqlFrom *from, const TrToken *token)
{
    gboolean expected = from->expected;
    TrToken last = from->last;
    from->last = *token;
    from->expected = FALSE;

    if (tr_token_is_any(token, TR_WORDS("(", "["))) {
        if (from->outer == NULL)
            from->outer = g_byte_array_new();
        g_byte_array_append(from->outer, &from->inside, 1);
        from->inside = (guint8)expected;
        from->expected = expected;
    } else if (tr_token_is_any(token, TR_WORDS(")", "]"))) {
        if (from->outer != NULL && from->outer->len > 0) {
            from->inside = from->outer->data[from->outer->len - 1];
            g_byte_array_set_size(from->outer, from->outer->len - 1);
        }
    } else if (tr_token_is_any(token, TR_WORDS("from", "join", "table")) ||
               (token->dialect == TR_SQL_MYSQL && tr_token_is(token, "straight_join"))) {
        from->expected = from->inside = TRUE;
    } else if (tr_token_is(token, ",")) {
        from->expected = from->inside;
    } else if (ends_clause(token, &last)) {
        from->inside = FALSE;
    } else if (tr_token_is_any(token, TR_WORDS("only", "lateral"))) {
        from->expected = expected;
    } else {
        return expected && tr_token_is_name(token);
    }
    return FALSE;
}

static void
free_name(gpointer data)
{
    TrSqlName *name = data;
    g_free(name->schema);
    g_free(name->name);
    g_free(name);
}

static gboolean
same_name(gconstpointer a, gconstpointer b)
{
    const TrSqlName *one = a, *other = b;
    return g_strcmp0(one->schema, other->schema) == 0 && strcmp(one->name, other->name) == 0;
}

/* Reads the dotted name that starts at @token, and keeps it unless it is a function's. */
static void
add_relation(GPtrArray *names, TrLexer *lexer, TrToken *token)
{
    TrSqlName *name = g_new0(TrSqlName, 1);
    name->name = tr_token_value(token);
    TrToken next = tr_lexer_peek(lexer);
    while (tr_token_is(&next, ".") && tr_lexer_next(lexer, token) && tr_lexer_next(lexer, token)) {
        g_free(name->schema);
        name->schema = name->name;
        name->name = tr_token_value(token);
        next = tr_lexer_peek(lexer);
    }
    if (tr_token_is(&next, "(") || g_ptr_array_find_with_equal_func(names, name, same_name, NULL))
        free_name(name);
    else
        g_ptr_array_add(names, name);
}

GPtrArray *
tr_sql_list_relations(TrSqlDialect dialect, const char *sql)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(free_name);
    g_auto(TrSqlFrom) from = {0};
    TrLexer lexer;
    TrToken token;
    tr_lexer_init(&lexer, dialect, sql, -1);
    while (names->len < MAX_RELATIONS && tr_lexer_next(&lexer, &token)) {
        if (tr_sql_from_step(&from, &token))
            add_relation(names, &lexer, &token);
    }
    return names;
}
