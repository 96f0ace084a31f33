/* Reads the TAP that one pgTAP test returns. */
#pragma once

#include <glib.h>

typedef struct {
    const char *test; /* borrowed: the name of the test function */
    char *name;
    gboolean passed; /* also when skipped, or marked TODO */
    char *message;   /* NULL when it passed */
} TrAssertion;

/* Returns (transfer full) an empty array of TrAssertion. */
GPtrArray *tr_assertions_new(void);
/* Copies @name and @message. The assertion has passed when @message is NULL. */
void tr_assertions_add(GPtrArray *assertions, const char *test, const char *name,
                       const char *message);

/* Appends an assertion for each test line in @rows, an array of strings of one or more lines, and a
 * failed one for each fault in the TAP itself. */
void tr_tap_read(const char *test, const GPtrArray *rows, GPtrArray *assertions);
