#include "base/json-writer.h"

#include "base/text.h"

#include <string.h>

/* The most bytes that one byte of input can become: \u001f. */
#define WORST_GROWTH 6
/* Long text is escaped in pieces, so that room for the worst case stays small. */
#define PIECE 4096

/* Returns the end of @out, with room for @more bytes. The caller sets the length again. */
static inline char *
make_room(GString *out, gsize more)
{
    gsize length = out->len;
    if (G_UNLIKELY(length + more >= out->allocated_len))
        g_string_set_size(out, length + more);
    return out->str + length;
}

static inline void
end_at(GString *out, char *end)
{
    *end = '\0';
    out->len = end - out->str;
}

/* How many backslashes go before a byte, for the bytes that are then copied as they are. */
enum { PLAIN, ESCAPED, OTHER };
static const guchar byte_kinds[256] = {
    [0 ... 0x1f] = OTHER,
    ['"'] = ESCAPED,
    ['\\'] = ESCAPED,
    [0x80 ... 0xff] = OTHER,
};

/* Writes the control character or the character past ASCII at @text, and moves @text on. */
static char *
write_other(char *to, const char **text, const char *end)
{
    static const char short_forms[0x20] = {['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    const char *start = (*text)++;
    guchar byte = *start;
    if (byte < 0x20) {
        *to++ = '\\';
        *to = short_forms[byte];
        return to + (*to != '\0' ? 1 : g_snprintf(to, WORST_GROWTH, "u%04x", byte));
    }
    if (g_utf8_get_char_validated(start, end - start) > 0x10ffff)
        return g_stpcpy(to, "\xef\xbf\xbd");
    for (*text = g_utf8_next_char(start); start < *text;)
        *to++ = *start++;
    return to;
}

static void
append_quoted(GString *out, const char *text, gsize length)
{
    const char *end = text + length;
    g_string_append_c(out, '"');
    while (text < end) {
        gsize piece = MIN((gsize)(end - text), PIECE);
        const char *piece_end = text + piece;
        char *to = make_room(out, piece * WORST_GROWTH);
        while (text < piece_end) {
            char byte = *text;
            guint kind = byte_kinds[(guchar)byte];
            if (G_UNLIKELY(kind == OTHER)) {
                to = write_other(to, &text, end);
                continue;
            }
            /* No branch for quotes: a result is JSON inside JSON, and has too many to predict. */
            to[0] = '\\';
            to[kind] = byte;
            to += kind + 1;
            text++;
        }
        end_at(out, to);
    }
    g_string_append_c(out, '"');
}

static inline void
begin_value(GString *out, const char *key)
{
    if (out->len > 0) {
        char last = out->str[out->len - 1];
        if (last != '{' && last != '[' && last != ':')
            g_string_append_c(out, ',');
    }
    if (key != NULL) {
        append_quoted(out, key, strlen(key));
        g_string_append_c(out, ':');
    }
}

void
tr_json_raw(GString *out, const char *key, const char *json, gssize length)
{
    begin_value(out, key);
    if (length < 0)
        length = (gssize)strlen(json);
    char *to = make_room(out, length);
    memcpy(to, json, length);
    end_at(out, to + length);
}

void
tr_json_begin_object(GString *out, const char *key)
{
    tr_json_raw(out, key, "{", 1);
}

void
tr_json_end_object(GString *out)
{
    g_string_append_c(out, '}');
}

void
tr_json_begin_array(GString *out, const char *key)
{
    tr_json_raw(out, key, "[", 1);
}

void
tr_json_end_array(GString *out)
{
    g_string_append_c(out, ']');
}

void
tr_json_string_len(GString *out, const char *key, const char *value, gsize length)
{
    begin_value(out, key);
    append_quoted(out, value, length);
}

void
tr_json_string(GString *out, const char *key, const char *value)
{
    if (value == NULL)
        tr_json_null(out, key);
    else
        tr_json_string_len(out, key, value, strlen(value));
}

void
tr_json_strv(GString *out, const char *key, const char *const *values)
{
    tr_json_begin_array(out, key);
    for (; values != NULL && *values != NULL; values++)
        tr_json_string(out, NULL, *values);
    tr_json_end_array(out);
}

void
tr_json_int(GString *out, const char *key, gint64 value)
{
    char digits[24];
    tr_json_raw(out, key, digits, g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, value));
}

void
tr_json_double(GString *out, const char *key, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    tr_json_raw(out, key, ABS(value) <= G_MAXDOUBLE ? tr_text_from_double(digits, value) : "null",
                -1);
}

void
tr_json_bool(GString *out, const char *key, gboolean value)
{
    tr_json_raw(out, key, value ? "true" : "false", -1);
}

void
tr_json_null(GString *out, const char *key)
{
    tr_json_raw(out, key, "null", 4);
}

void
tr_json_time(GString *out, const char *key, gint64 unix_ms)
{
    int ms = (int)((unix_ms % 1000 + 1000) % 1000);
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_utc(unix_ms / 1000 - (unix_ms % 1000 < 0));
    if (time == NULL) { /* outside the years 1 to 9999 */
        tr_json_null(out, key);
        return;
    }
    int year, month, day;
    g_date_time_get_ymd(time, &year, &month, &day);
    char text[32];
    g_snprintf(text, sizeof text, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", year, month, day,
               g_date_time_get_hour(time), g_date_time_get_minute(time),
               g_date_time_get_second(time), ms);
    tr_json_string(out, key, text);
}

static void
write_member(JsonObject *object, const char *key, JsonNode *node, gpointer out)
{
    tr_json_node(out, key, node);
}

static void
write_element(JsonArray *array, guint index, JsonNode *node, gpointer out)
{
    tr_json_node(out, NULL, node);
}

void
tr_json_node(GString *out, const char *key, JsonNode *node)
{
    if (node == NULL || JSON_NODE_HOLDS_NULL(node)) {
        tr_json_null(out, key);
    } else if (JSON_NODE_HOLDS_OBJECT(node)) {
        tr_json_begin_object(out, key);
        json_object_foreach_member(json_node_get_object(node), write_member, out);
        tr_json_end_object(out);
    } else if (JSON_NODE_HOLDS_ARRAY(node)) {
        tr_json_begin_array(out, key);
        json_array_foreach_element(json_node_get_array(node), write_element, out);
        tr_json_end_array(out);
    } else if (json_node_get_value_type(node) == G_TYPE_STRING) {
        tr_json_string(out, key, json_node_get_string(node));
    } else if (json_node_get_value_type(node) == G_TYPE_BOOLEAN) {
        tr_json_bool(out, key, json_node_get_boolean(node));
    } else if (json_node_get_value_type(node) == G_TYPE_DOUBLE) {
        tr_json_double(out, key, json_node_get_double(node));
    } else {
        tr_json_int(out, key, json_node_get_int(node));
    }
}
