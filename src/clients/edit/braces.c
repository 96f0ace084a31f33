#include "clients/edit/braces.h"

#include "clients/edit/lines.h"
#include "clients/edit/write.h"

#include <string.h>

/* Returns (transfer full) one level of indent in the file that @node is from. */
static char *
find_step(const GString *text, const TrNode *node)
{
    while (node->parent != NULL)
        node = node->parent;
    if (tr_node_count(node) > 0 && tr_lines_is_first(text, tr_node_child(node, 0)->start)) {
        g_autofree char *indent = tr_lines_indent(text, tr_node_child(node, 0)->start);
        if (*indent != '\0')
            return g_steal_pointer(&indent);
    }
    return g_strdup("  ");
}

/* Only JSON spreads a member over lines: the others would leave their braces' style. */
static void
write_on_own_line(GString *out, const GString *text, TrFormat format, const TrNode *table,
                  const TrNode *member)
{
    guint count = tr_node_count(table);
    const TrNode *last = count > 0 ? tr_node_child(table, count - 1) : NULL;
    gboolean like_last = last != NULL && tr_lines_is_first(text, last->start);
    g_autofree char *step = find_step(text, table);
    g_autofree char *base = tr_lines_indent(text, like_last ? last->start : table->value);
    g_autofree char *indent = g_strconcat(base, like_last ? "" : step, NULL);

    g_string_append_printf(out, "\n%s", indent);
    if (format == TR_FORMAT_JSON)
        tr_write_member_lines(out, format, member, indent, step);
    else
        tr_write_member(out, format, member);
}

static gboolean
should_unfold(const GString *text, TrFormat format, const TrNode *table)
{
    return format == TR_FORMAT_JSON && table->end - table->value == strlen("{}") &&
           (table->parent == NULL || tr_lines_is_first(text, table->start));
}

void
tr_braces_add(GString *text, TrFormat format, const TrNode *table, const TrNode *member)
{
    guint count = tr_node_count(table);
    const TrNode *last = count > 0 ? tr_node_child(table, count - 1) : NULL;
    gsize close = table->end - 1;
    gsize at = close; /* after the last member and any comments that follow it */
    while (g_ascii_isspace(text->str[at - 1]))
        at--;

    g_autoptr(GString) piece = g_string_new(NULL);
    if (tr_lines_end(text, at) < close) {
        at = tr_lines_end(text, at);
        write_on_own_line(piece, text, format, table, member);
    } else if (should_unfold(text, format, table)) {
        g_autofree char *indent = tr_lines_indent(text, table->value);
        write_on_own_line(piece, text, format, table, member);
        g_string_append_printf(piece, "\n%s", indent);
    } else {
        g_string_append(piece, last != NULL ? " " : "");
        tr_write_member(piece, format, member);
    }

    if (last != NULL && last->comma != 0)
        g_string_append_c(piece, ',');
    tr_lines_splice(text, at, at, piece->str);
    if (last != NULL && last->comma == 0)
        g_string_insert_c(text, (gssize)last->end, ',');
}

void
tr_braces_replace(GString *text, TrFormat format, const TrNode *old, const TrNode *member)
{
    g_autoptr(GString) piece = g_string_new(NULL);
    tr_write_value(piece, format, member);
    tr_lines_splice(text, old->value, old->end, piece->str);
}

/* Takes the member's lines when it has them alone; else the spaces on one side of it. */
static void
remove_with_spacing(GString *text, gsize start, gsize end, gboolean opens_list)
{
    gsize after = end + strspn(text->str + end, " \t");
    gboolean first_on_line = tr_lines_is_first(text, start);
    if (first_on_line && after == tr_lines_end(text, after)) {
        tr_lines_remove(text, start, end);
        return;
    }
    if (first_on_line || opens_list)
        end = after;
    else if (text->str[start - 1] == ' ')
        start--;
    g_string_erase(text, (gssize)start, (gssize)(end - start));
}

static void
fold_if_empty(GString *text, gsize open)
{
    gsize close = open + 1 + strspn(text->str + open + 1, " \t\r\n");
    if (text->str[close] == '}' && tr_lines_end(text, open) < close)
        g_string_erase(text, (gssize)open + 1, (gssize)(close - open - 1));
}

void
tr_braces_remove(GString *text, const TrNode *member)
{
    const TrNode *table = member->parent;
    guint index = 0;
    g_ptr_array_find(table->children, member, &index);

    /* From the back to the front, so that the positions hold. */
    if (member->comma != 0)
        g_string_erase(text, (gssize)member->comma, 1);
    remove_with_spacing(text, member->start, member->end, index == 0 && tr_node_count(table) > 1);
    if (member->comma == 0 && index > 0)
        g_string_erase(text, (gssize)tr_node_child(table, index - 1)->comma, 1);
    fold_if_empty(text, table->value);
}
