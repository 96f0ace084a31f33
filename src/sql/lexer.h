/* One lexer for the three dialects. It allocates nothing and never fails: any bytes give tokens.
 *
 * It reads as the servers do in their usual modes: PostgreSQL with standard_conforming_strings on,
 * MySQL with neither ANSI_QUOTES nor NO_BACKSLASH_ESCAPES, and UTF-8 throughout.
 * A TrLexer is a plain value: copy it to look ahead or to come back. */
#pragma once

#include <glib.h>

typedef enum {
    TR_SQL_POSTGRESQL,
    TR_SQL_MYSQL,
    TR_SQL_SQLITE,
} TrSqlDialect;

typedef enum {
    TR_TOKEN_END,
    TR_TOKEN_WORD,        /* a key word or a bare name */
    TR_TOKEN_QUOTED_NAME, /* "a", U&"a" with its UESCAPE, `a`, [a] */
    TR_TOKEN_STRING,      /* with its prefix and any continuation lines; also $tag$a$tag$ */
    TR_TOKEN_NUMBER,
    TR_TOKEN_PARAMETER,   /* PostgreSQL: $1. MySQL: ?, @a, @@a. SQLite: ?1, :a, @a, $a */
    TR_TOKEN_OPERATOR,    /* PostgreSQL: whole, as <= or @>. Others: one character */
    TR_TOKEN_PUNCTUATION, /* ( ) [ ] , ; . : and PostgreSQL's :: := .. */
    TR_TOKEN_COMMENT,     /* only with .keep_comments; a line comment has no line end */
    TR_TOKEN_DIRECTIVE,   /* MySQL: a comment that the server obeys, which opens with ! M! or + */
    TR_TOKEN_UNCLOSED,    /* a string, name or comment that runs to the end of the text */
} TrTokenKind;

typedef struct {
    TrTokenKind kind;
    TrSqlDialect dialect;
    const char *text; /* points into the SQL, so it does not end in NUL */
    gsize length;
    gsize offset; /* in bytes, from the start of the SQL */
} TrToken;

typedef struct {
    TrSqlDialect dialect;
    const char *start, *at, *end;
    const char *word_end;   /* where the last word ended: MySQL reads t.1a as two names */
    gboolean keep_comments; /* may be set after tr_lexer_init() */
} TrLexer;

/* @sql is borrowed. @length is -1 when it ends in NUL. */
void tr_lexer_init(TrLexer *lexer, TrSqlDialect dialect, const char *sql, gssize length);
/* Fills @token. Returns FALSE at the end, with TR_TOKEN_END at the text's length. */
gboolean tr_lexer_next(TrLexer *lexer, TrToken *token);
/* The token that tr_lexer_next() would give. */
TrToken tr_lexer_peek(const TrLexer *lexer);

/* Whether it is that bare word, in any letter case, or that operator or punctuation. */
gboolean tr_token_is(const TrToken *token, const char *text);
/* The same for a list that ends in NULL. */
gboolean tr_token_is_any(const TrToken *token, const char *const *texts);
#define TR_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Whether it is a bare or quoted name. */
gboolean tr_token_is_name(const TrToken *token);

/* Returns (transfer full) what the token stands for: a name or string without its quotes and with
 * its escapes read. PostgreSQL's bare names are lowered, and its names are cut to 63 bytes. Other
 * kinds come as written. */
char *tr_token_value(const TrToken *token);

/* Where byte @offset of @sql is: both count from 1, and the column counts characters. */
void tr_sql_locate(const char *sql, gsize offset, guint *line, guint *column);
