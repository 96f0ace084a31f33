#include "base/json-reader.h"

JsonNode *
tr_json_parse(const char *text, gssize length, GError **error)
{
    return tr_json_parse_at_most(text, length, G_MAXSIZE, error);
}

JsonNode *
tr_json_parse_at_most(const char *text, gssize length, gsize most_values, GError **error)
{
    if (!tr_json_check_at_most(text, length, most_values, error))
        return NULL;
    g_autoptr(JsonParser) parser = json_parser_new();
    if (!json_parser_load_from_data(parser, text, length, error))
        return NULL;
    return json_parser_steal_root(parser);
}

static gboolean
holds(JsonNode *node, GType type)
{
    return node != NULL && JSON_NODE_HOLDS_VALUE(node) && json_node_get_value_type(node) == type;
}

JsonObject *
tr_json_as_object(JsonNode *node)
{
    return node != NULL && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

JsonArray *
tr_json_as_array(JsonNode *node)
{
    return node != NULL && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
}

const char *
tr_json_as_string(JsonNode *node)
{
    return holds(node, G_TYPE_STRING) ? json_node_get_string(node) : NULL;
}

JsonNode *
tr_json_get(JsonObject *object, const char *key)
{
    return object != NULL ? json_object_get_member(object, key) : NULL;
}

JsonObject *
tr_json_get_object(JsonObject *object, const char *key)
{
    return tr_json_as_object(tr_json_get(object, key));
}

JsonArray *
tr_json_get_array(JsonObject *object, const char *key)
{
    return tr_json_as_array(tr_json_get(object, key));
}

const char *
tr_json_get_string(JsonObject *object, const char *key)
{
    return tr_json_as_string(tr_json_get(object, key));
}

gint64
tr_json_get_int(JsonObject *object, const char *key, gint64 fallback)
{
    JsonNode *node = tr_json_get(object, key);
    return holds(node, G_TYPE_INT64) ? json_node_get_int(node) : fallback;
}

double
tr_json_get_double(JsonObject *object, const char *key, double fallback)
{
    JsonNode *node = tr_json_get(object, key);
    return holds(node, G_TYPE_DOUBLE) || holds(node, G_TYPE_INT64) ? json_node_get_double(node)
                                                                   : fallback;
}

gboolean
tr_json_get_bool(JsonObject *object, const char *key, gboolean fallback)
{
    JsonNode *node = tr_json_get(object, key);
    return holds(node, G_TYPE_BOOLEAN) ? json_node_get_boolean(node) : fallback;
}
