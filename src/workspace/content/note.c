#include "workspace/content/note.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define LOWER_CASE_BIT 0x20
#define BASE64_MARK ";base64,"

/* Returns what follows the tag that starts at @tag. A quoted value may hold ">". */
static const char *
skip_tag(const char *tag)
{
    for (const char *at = tag;;) {
        at += strcspn(at, "\">");
        if (*at != '"')
            return *at == '>' ? at + 1 : at;
        at += 1 + strcspn(at + 1, "\"");
        if (*at == '"')
            at++;
    }
}

/* @names are in lower case. A search runs this for every tag of every Note. */
static gboolean
is_named(const char *name, const char *const *names)
{
    for (; *names != NULL; names++) {
        gsize same = 0;
        while ((*names)[same] != '\0' && (name[same] | LOWER_CASE_BIT) == (*names)[same])
            same++;
        if ((*names)[same] == '\0' && !g_ascii_isalnum(name[same]))
            return TRUE;
    }
    return FALSE;
}

static void
end_line(GString *out)
{
    if (out->len > 0 && out->str[out->len - 1] != '\n')
        g_string_append_c(out, '\n');
}

static const char *
write_tag(const char *tag, gboolean name_images, GString *out)
{
    static const char *const inline_tags[] = {"strong", "em", "a", "span", "code", "s", "u",
                                              "mark",   "b",  "i", "sub",  "sup",  NULL};
    static const char *const images[] = {"img", NULL};
    const char *name = tag + (tag[1] == '/' ? 2 : 1);
    const char *end = skip_tag(tag);

    if (!is_named(name, inline_tags))
        end_line(out);
    if (name_images && is_named(name, images)) {
        g_autofree char *whole = g_strndup(tag, end - tag);
        g_autofree char *shorter = tr_note_omit_files(whole);
        g_string_append(out, shorter != NULL ? shorter : whole);
        end_line(out);
    }
    return end;
}

static const char *
write_entity(const char *at, GString *out)
{
    /* The editor writes no other name. */
    static const char *const named[][2] = {
        {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&nbsp;", " "},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(named); i++) {
        gsize length = strlen(named[i][0]);
        if (strncmp(at, named[i][0], length) == 0) {
            g_string_append(out, named[i][1]);
            return at + length;
        }
    }
    if (at[1] == '#') {
        gboolean hex = g_ascii_tolower(at[2]) == 'x';
        char *end = NULL;
        guint64 code = g_ascii_strtoull(at + (hex ? 3 : 2), &end, hex ? 16 : 10);
        if (*end == ';' && code > 0 && code <= G_MAXINT && g_unichar_validate((gunichar)code)) {
            g_string_append_unichar(out, (gunichar)code);
            return end + 1;
        }
    }
    g_string_append_c(out, '&');
    return at + 1;
}

void
tr_note_write_text(const char *html, gboolean name_images, GString *out)
{
    for (const char *at = html; *at != '\0';) {
        gsize plain = strcspn(at, "<&");
        g_string_append_len(out, at, (gssize)plain);
        at += plain;
        if (*at == '&')
            at = write_entity(at, out);
        else if (*at == '<' && (g_ascii_isalpha(at[1]) || at[1] == '/' || at[1] == '!'))
            at = write_tag(at, name_images, out);
        else if (*at == '<')
            g_string_append_c(out, *at++);
    }
}

static gboolean
is_space(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_isspace(character) || character == '\v' || character == 0xFEFF;
}

static const char *
skip_spaces(const char *text)
{
    while (is_space(text))
        text = g_utf8_next_char(text);
    return text;
}

char *
tr_note_trim(const char *text)
{
    const char *start = skip_spaces(text);
    const char *end = start + strlen(start);
    while (end > start && is_space(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    return g_strndup(start, end - start);
}

char *
tr_note_append(const char *html, const char *text)
{
    static const char *const escapes[] = {
        ['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;",
        ['"'] = "&quot;", ['\''] = "&#39;", ['\n'] = "<br>",
    };
    GString *out = g_string_new(html);
    g_string_append(out, *skip_spaces(out->str) != '\0' ? "\n<p>" : "<p>");
    for (const guchar *at = (const guchar *)text; *at != '\0'; at++) {
        if (*at < G_N_ELEMENTS(escapes) && escapes[*at] != NULL)
            g_string_append(out, escapes[*at]);
        else if (at[0] != '\r' || at[1] != '\n')
            g_string_append_c(out, (char)*at);
    }
    return g_string_free(g_string_append(out, "</p>"), FALSE);
}

char *
tr_note_omit_files(const char *text)
{
    GString *out = NULL;
    const char *copied = text;
    for (const char *at = text; (at = strstr(at, "data:")) != NULL;) {
        at += strlen("data:");
        at += strspn(at, LETTERS DIGITS "/+-.");
        if (strncmp(at, BASE64_MARK, strlen(BASE64_MARK)) != 0)
            continue;
        at += strlen(BASE64_MARK);
        gsize digits = strspn(at, LETTERS DIGITS "+/");
        if (digits == 0)
            continue;

        if (out == NULL)
            out = g_string_new(NULL);
        g_string_append_len(out, copied, at - copied);
        g_string_append_printf(out, "[%" G_GSIZE_FORMAT " bytes left out]", digits * 3 / 4);
        copied = at += digits + strspn(at + digits, "=");
    }
    return out != NULL ? g_string_free(g_string_append(out, copied), FALSE) : NULL;
}
