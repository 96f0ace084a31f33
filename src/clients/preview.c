#include "clients/preview.h"

#include "clients/edit/write.h"

#include <string.h>

static void
write_entry(GString *out, const TrClient *client, const TrNode *entry, const char *indent)
{
    if (client->format != TR_FORMAT_TOML) {
        tr_write_member_lines(g_string_append(out, indent), client->format, entry, indent, "  ");
        return;
    }
    g_string_append_printf(out, "[%s.%s]", client->servers_key, entry->key);
    for (guint i = 0; entry->kind == TR_NODE_TABLE && i < tr_node_count(entry); i++)
        tr_write_member(g_string_append_c(out, '\n'), client->format, tr_node_child(entry, i));
}

char *
tr_preview_file(const TrClient *client, const TrNode *entry)
{
    GString *out = g_string_new(NULL);
    gboolean is_json = client->format == TR_FORMAT_JSON;
    if (is_json)
        g_string_printf(out, "{\n  \"%s\": {\n", client->servers_key);
    else if (client->format == TR_FORMAT_YAML)
        g_string_printf(out, "%s:\n", client->servers_key);
    write_entry(out, client, entry, is_json ? "    " : "  ");
    return g_string_free(g_string_append(out, is_json ? "\n  }\n}\n" : "\n"), FALSE);
}

static char **
list_lines(const TrClient *client, const TrNode *entry)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (entry != NULL)
        write_entry(out, client, entry, "");
    return g_strsplit(out->str, "\n", -1);
}

/* A comma at the end does not count: else a new last member would change the line above it. */
static char **
find_line(char **lines, const char *line)
{
    gsize length = strlen(line) - g_str_has_suffix(line, ",");
    for (; *lines != NULL; lines++)
        if (strncmp(*lines, line, length) == 0 &&
            ((*lines)[length] == '\0' || g_str_equal(*lines + length, ",")))
            return lines;
    return NULL;
}

char *
tr_preview_change(const TrClient *client, const TrNode *before, const TrNode *after)
{
    g_auto(GStrv) old_lines = list_lines(client, before);
    g_auto(GStrv) new_lines = list_lines(client, after);
    GString *out = g_string_new(NULL);
    char **pending = new_lines;
    /* Members keep their order, so the first match of a line is the right one. */
    for (char **line = old_lines; *line != NULL; line++) {
        char **match = find_line(pending, *line);
        if (match == NULL)
            g_string_append_printf(out, "- %s\n", *line);
        for (; match != NULL && pending <= match; pending++)
            g_string_append_printf(out, "%c %s\n", pending == match ? ' ' : '+', *pending);
    }
    for (; *pending != NULL; pending++)
        g_string_append_printf(out, "+ %s\n", *pending);
    return g_string_free(out, FALSE);
}
