/* Lines of a file's text, whichever way they end. Positions are byte offsets. */
#pragma once

#include <glib.h>

gsize tr_lines_start(const GString *text, gsize at);
/* The position of the line end, or of the end of @text. */
gsize tr_lines_end(const GString *text, gsize at);
/* Steps back over one line end, if one comes just before @at. */
gsize tr_lines_before_ending(const GString *text, gsize at);

/* Whether only spaces and tabs stand between the start of its line and @at. */
gboolean tr_lines_is_first(const GString *text, gsize at);
/* Returns (transfer full) the spaces and tabs that start the line at @at. */
char *tr_lines_indent(const GString *text, gsize at);

/* Each "\n" in the new text becomes the file's line end. */
void tr_lines_splice(GString *text, gsize start, gsize end, const char *with);

/* @lines has no final line end. tr_lines_remove() is the exact inverse of these two, also in a
 * file whose last line has no end. */
void tr_lines_insert_after(GString *text, gsize at, const char *lines);
void tr_lines_append(GString *text, const char *lines);
/* Removes every line that the range touches. */
void tr_lines_remove(GString *text, gsize start, gsize end);

/* Both count from 1; the column counts characters. */
void tr_lines_locate(const GString *text, gsize at, guint *line, guint *column);
