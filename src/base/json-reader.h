/* Strict JSON in. json-glib alone accepts broken text, cuts strings at \u0000 and overflows its
 * stack on deep nesting, so every text is checked against RFC 8259 before it is parsed. */
#pragma once

#include <json-glib/json-glib.h>

#define TR_JSON_MAX_DEPTH 128

/* One value in UTF-8, within the depth limit, with no \u0000, no half of a surrogate pair and no
 * integer outside 64 bits. @length is -1 when @text ends in NUL. The error names the byte. */
gboolean tr_json_check(const char *text, gssize length, GError **error);

/* Checks, then parses. Returns (transfer full) the root. */
JsonNode *tr_json_parse(const char *text, gssize length, GError **error);

/* The same two with a limit on values, since a parsed one can take a hundred times its text. */
gboolean tr_json_check_at_most(const char *text, gssize length, gsize most_values, GError **error);
JsonNode *tr_json_parse_at_most(const char *text, gssize length, gsize most_values, GError **error);

/* Each of these gives NULL, or @fallback, when its container is NULL or the value is missing or of
 * another type. What they return is borrowed. */
JsonObject *tr_json_as_object(JsonNode *node);
JsonArray *tr_json_as_array(JsonNode *node);
const char *tr_json_as_string(JsonNode *node);
JsonNode *tr_json_get(JsonObject *object, const char *key);
JsonObject *tr_json_get_object(JsonObject *object, const char *key);
JsonArray *tr_json_get_array(JsonObject *object, const char *key);
const char *tr_json_get_string(JsonObject *object, const char *key);
gint64 tr_json_get_int(JsonObject *object, const char *key, gint64 fallback);
double tr_json_get_double(JsonObject *object, const char *key, double fallback);
gboolean tr_json_get_bool(JsonObject *object, const char *key, gboolean fallback);
