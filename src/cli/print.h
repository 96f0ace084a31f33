/* A tool's result, for a person at a terminal. */
#pragma once

#include <glib.h>

/* Prints rows as a table, other JSON as an outline, and text as it is. Control characters, which
 * could drive the terminal, are shown as escapes. */
void tr_print_result(const char *result);
