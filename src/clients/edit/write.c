#include "clients/edit/write.h"

#include <string.h>

/* What JSON, TOML or YAML forbids in a string, or takes for a line end. */
static gboolean
needs_escape(gunichar c)
{
    return c < 0x20 || (c >= 0x7F && c <= 0x9F) || c == 0x2028 || c == 0x2029 || c == 0xFEFF ||
           c == 0xFFFE || c == 0xFFFF;
}

/* This one spelling means the same in all three formats. */
static void
write_string(GString *out, const char *text, gboolean guarded)
{
    g_string_append_c(out, '"');
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c == '"' || c == '\\')
            g_string_append_c(out, '\\');
        if (needs_escape(c) || (guarded && c == '{'))
            g_string_append_printf(out, "\\u%04x", c);
        else
            g_string_append_unichar(out, c);
    }
    g_string_append_c(out, '"');
}

static gboolean
is_bare_key(TrFormat format, const char *key)
{
    /* YAML reads NO and ON as booleans, so the names of variables are quoted there. */
    const char *letters =
        format == TR_FORMAT_YAML ? G_CSET_a_2_z "_-" : G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-";
    return format != TR_FORMAT_JSON && g_ascii_isalpha(*key) && key[strspn(key, letters)] == '\0';
}

void
tr_write_key(GString *out, TrFormat format, const char *key)
{
    if (is_bare_key(format, key))
        g_string_append(out, key);
    else
        write_string(out, key, FALSE);
}

static void
write_collection(GString *out, TrFormat format, const TrNode *node)
{
    gboolean is_table = node->kind == TR_NODE_TABLE;
    const char *padding = is_table && format == TR_FORMAT_TOML && tr_node_count(node) ? " " : "";
    g_string_append_printf(out, "%c%s", is_table ? '{' : '[', padding);
    for (guint i = 0; i < tr_node_count(node); i++) {
        if (i > 0)
            g_string_append(out, ", ");
        (is_table ? tr_write_member : tr_write_value)(out, format, tr_node_child(node, i));
    }
    g_string_append_printf(out, "%s%c", padding, is_table ? '}' : ']');
}

void
tr_write_value(GString *out, TrFormat format, const TrNode *node)
{
    if (node->kind == TR_NODE_TABLE || node->kind == TR_NODE_ARRAY)
        write_collection(out, format, node);
    else if (node->kind == TR_NODE_STRING)
        write_string(out, node->text, node->guarded != 0);
    else
        g_string_append(out, node->text != NULL ? node->text : "null");
}

void
tr_write_member(GString *out, TrFormat format, const TrNode *member)
{
    tr_write_key(out, format, member->key);
    g_string_append(out, format == TR_FORMAT_TOML ? " = " : ": ");
    tr_write_value(out, format, member);
}

void
tr_write_member_lines(GString *out, TrFormat format, const TrNode *member, const char *indent,
                      const char *step)
{
    if (format == TR_FORMAT_TOML || member->kind != TR_NODE_TABLE || tr_node_count(member) == 0) {
        tr_write_member(out, format, member);
        return;
    }
    gboolean is_json = format == TR_FORMAT_JSON;
    g_autofree char *inner = g_strconcat(indent, step, NULL);
    tr_write_key(out, format, member->key);
    g_string_append(out, is_json ? ": {" : ":");
    for (guint i = 0; i < tr_node_count(member); i++) {
        g_string_append_printf(out, "%s\n%s", is_json && i > 0 ? "," : "", inner);
        tr_write_member_lines(out, format, tr_node_child(member, i), inner, step);
    }
    if (is_json)
        g_string_append_printf(out, "\n%s}", indent);
}
