/* Lines from a stream, in bounded memory. GDataInputStream has no limit on the length of a line. */
#pragma once

#include <glib.h>

/* Set `read`, and leave the rest zero. */
typedef struct {
    gssize (*read)(char *buffer, gsize size); /* blocks; 0 or less at the end */
    char *buffer;
    gsize size, start, end;
} TrLines;

/* Gives the next line that is not blank, without a byte-order mark. It lasts until the next call.
 * A line far longer than @limit loses its middle, and is still longer than @limit.
 * Returns FALSE at the end of input, and frees the buffer. */
gboolean tr_lines_next(TrLines *lines, gsize limit, const char **line, gsize *length);

/* Whether input that has been read is still waiting. */
gboolean tr_lines_has_more(const TrLines *lines);
