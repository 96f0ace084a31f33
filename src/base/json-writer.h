/* Compact JSON, appended to a GString.
 *
 * The text itself is the only state: a comma is added unless the text is empty or ends in one of
 * `{ [ :`. So g_string_truncate() takes back whatever did not fit a budget.
 * @key is the member's name inside an object, and NULL in an array or at the top.
 * Bytes that are not UTF-8 become U+FFFD. */
#pragma once

#include <json-glib/json-glib.h>

void tr_json_begin_object(GString *out, const char *key);
void tr_json_end_object(GString *out);
void tr_json_begin_array(GString *out, const char *key);
void tr_json_end_array(GString *out);

/* A NULL @value is written as null. */
void tr_json_string(GString *out, const char *key, const char *value);
/* @value may hold NUL bytes. */
void tr_json_string_len(GString *out, const char *key, const char *value, gsize length);
void tr_json_strv(GString *out, const char *key, const char *const *values);
void tr_json_int(GString *out, const char *key, gint64 value);
/* The shortest text that reads back as @value; null when it is not finite. */
void tr_json_double(GString *out, const char *key, double value);
void tr_json_bool(GString *out, const char *key, gboolean value);
void tr_json_null(GString *out, const char *key);
/* Milliseconds since 1970, as "2026-08-12T10:15:30.250Z". */
void tr_json_time(GString *out, const char *key, gint64 unix_ms);
/* @json is already one valid value. @length is -1 when it ends in NUL. */
void tr_json_raw(GString *out, const char *key, const char *json, gssize length);
/* A parsed tree. A NULL @node is written as null. */
void tr_json_node(GString *out, const char *key, JsonNode *node);
