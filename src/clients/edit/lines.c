#include "clients/edit/lines.h"

#include <string.h>

/* The first line end in @text, or "\n". */
static const char *
find_ending(const GString *text)
{
    const char *end = text->str + tr_lines_end(text, 0);
    if (end[0] != '\r')
        return "\n";
    return end[1] == '\n' ? "\r\n" : "\r";
}

gsize
tr_lines_start(const GString *text, gsize at)
{
    while (at > 0 && text->str[at - 1] != '\n' && text->str[at - 1] != '\r')
        at--;
    return at;
}

gsize
tr_lines_end(const GString *text, gsize at)
{
    return at + strcspn(text->str + at, "\r\n");
}

gsize
tr_lines_before_ending(const GString *text, gsize at)
{
    if (at > 0 && text->str[at - 1] == '\n')
        at--;
    if (at > 0 && text->str[at - 1] == '\r')
        at--;
    return at;
}

gboolean
tr_lines_is_first(const GString *text, gsize at)
{
    while (at > 0 && (text->str[at - 1] == ' ' || text->str[at - 1] == '\t'))
        at--;
    return at == 0 || tr_lines_before_ending(text, at) < at;
}

char *
tr_lines_indent(const GString *text, gsize at)
{
    const char *line = text->str + tr_lines_start(text, at);
    return g_strndup(line, strspn(line, " \t"));
}

void
tr_lines_splice(GString *text, gsize start, gsize end, const char *with)
{
    g_autoptr(GString) piece = g_string_new(with);
    g_string_replace(piece, "\n", find_ending(text), 0);
    g_string_erase(text, (gssize)start, (gssize)(end - start));
    g_string_insert_len(text, (gssize)start, piece->str, (gssize)piece->len);
}

void
tr_lines_insert_after(GString *text, gsize at, const char *lines)
{
    g_autofree char *piece = g_strconcat("\n", lines, NULL);
    gsize end = tr_lines_end(text, at);
    tr_lines_splice(text, end, end, piece);
}

void
tr_lines_append(GString *text, const char *lines)
{
    if (text->len == 0)
        g_string_printf(text, "%s\n", lines);
    else
        tr_lines_insert_after(text, tr_lines_before_ending(text, text->len), lines);
}

void
tr_lines_remove(GString *text, gsize start, gsize end)
{
    start = tr_lines_start(text, start);
    end = tr_lines_end(text, end);
    if (start > 0)
        start = tr_lines_before_ending(text, start);
    else if (end < text->len)
        end += strlen(g_str_has_prefix(text->str + end, "\r\n") ? "\r\n" : "\n");
    g_string_erase(text, (gssize)start, (gssize)(end - start));
}

void
tr_lines_locate(const GString *text, gsize at, guint *line, guint *column)
{
    *line = *column = 1;
    for (gsize i = 0; i < at; i++) {
        char c = text->str[i];
        if (c == '\n' || (c == '\r' && text->str[i + 1] != '\n')) {
            ++*line;
            *column = 1;
        } else if ((c & 0xC0) != 0x80) {
            ++*column;
        }
    }
}
