#pragma once

#include <glib.h>
#include <glib/gi18n.h>

/* A message says what failed, why, and what to do next. It never holds a secret. */
#define TR_ERROR (tr_error_quark())
GQuark tr_error_quark(void);

typedef enum {
    TR_ERROR_FAILED,
    TR_ERROR_USAGE,       /* a wrong command line: exit status 2 */
    TR_ERROR_INVALID,     /* a wrong argument, setting or file */
    TR_ERROR_NOT_FOUND,   /* also for what the caller may not see */
    TR_ERROR_CONFLICT,    /* the thing changed, or is busy */
    TR_ERROR_REFUSED,     /* understood, but not allowed */
    TR_ERROR_LIMIT,       /* past a stated size, count or rate */
    TR_ERROR_TIMEOUT,     /* past a stated time */
    TR_ERROR_UNAVAILABLE, /* a server, file or keychain cannot be reached */
    TR_ERROR_DATABASE,    /* the database rejected a statement */
} TrErrorCode;

/* Sets @error and returns FALSE, so that a check is one `return tr_fail(...)`. */
#define tr_fail(error, code, ...) (g_set_error((error), TR_ERROR, (code), __VA_ARGS__), FALSE)
/* The same for a function that returns a pointer. */
#define tr_fail_null(error, code, ...) (g_set_error((error), TR_ERROR, (code), __VA_ARGS__), NULL)
