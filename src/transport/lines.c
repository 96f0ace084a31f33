#include "transport/lines.h"

#include "base/text.h"

#include <string.h>

#define CHUNK ((gsize)64 * 1024)

/* Moves the unfinished line to the front, and reads more behind it. */
static gboolean
fill(TrLines *lines)
{
    if (lines->start > 0) {
        lines->end -= lines->start;
        memmove(lines->buffer, lines->buffer + lines->start, lines->end);
        lines->start = 0;
    }
    gsize wanted = lines->end + CHUNK;
    if (wanted > lines->size || wanted * 4 < lines->size) {
        lines->size = wanted * 2;
        lines->buffer = g_realloc(lines->buffer, lines->size);
    }
    gssize count = lines->read(lines->buffer + lines->end, CHUNK);
    lines->end += MAX(count, 0);
    return count > 0;
}

static gboolean
next_line(TrLines *lines, gsize limit, const char **line, gsize *length)
{
    const char *newline = NULL;
    gsize searched = 0;
    do {
        gsize waiting = lines->end - lines->start;
        if (waiting > searched)
            newline = memchr(lines->buffer + lines->start + searched, '\n', waiting - searched);
        if (newline != NULL)
            break;
        searched = MIN(waiting, limit + CHUNK);
        lines->end = lines->start + searched; /* drops what is far past the limit */
    } while (fill(lines));

    *line = lines->buffer + lines->start;
    *length = newline != NULL ? (gsize)(newline - *line) : lines->end - lines->start;
    lines->start += *length + (newline != NULL);
    return newline != NULL || *length > 0;
}

gboolean
tr_lines_next(TrLines *lines, gsize limit, const char **line, gsize *length)
{
    while (next_line(lines, limit, line, length)) {
        gsize mark = strlen(TR_BOM);
        if (*length >= mark && memcmp(*line, TR_BOM, mark) == 0) {
            *line += mark;
            *length -= mark;
        }
        for (gsize i = 0; i < *length; i++) {
            if (!g_ascii_isspace((*line)[i]))
                return TRUE;
        }
    }
    g_free(lines->buffer);
    *lines = (TrLines){lines->read};
    return FALSE;
}

gboolean
tr_lines_has_more(const TrLines *lines)
{
    return lines->start < lines->end;
}
