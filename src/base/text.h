#pragma once

#include <glib.h>

/* The most bytes of @text, up to @limit, that end between two UTF-8 characters. */
gsize tr_text_fit(const char *text, gsize length, gsize limit);

/* Writes the shortest text that reads back as @value, and returns @buffer. */
const char *tr_text_from_double(char buffer[G_ASCII_DTOSTR_BUF_SIZE], double value);

/* Returns (transfer full) up to @most of @names that are most like @wanted, best first and joined
 * by ", "; or NULL when none is near. @names ends in NULL. Letter case is ignored. */
char *tr_text_nearest(const char *wanted, const char *const *names, guint most);
