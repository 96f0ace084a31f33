/* Edits TOML, where one table may be spread over the whole file. */
#include "clients/edit/braces.h"
#include "clients/edit/lines.h"
#include "clients/edit/syntax.h"
#include "clients/edit/write.h"

/* A server's entry gets a header. Tables inside it are written inline, so it stays in one piece. */
#define HEADER_DEPTH 2

/* The dotted keys that lead from @base to @table, each followed by a dot. */
static void
write_path(GString *out, const TrNode *base, const TrNode *table)
{
    if (table == base || table->parent == NULL)
        return;
    write_path(out, base, table->parent);
    tr_write_key(out, TR_FORMAT_TOML, table->key);
    g_string_append_c(out, '.');
}

/* @header is open, and ends in a dot. The members of @members go below it. */
static void
append_section(GString *text, GString *header, const TrNode *members)
{
    header->str[header->len - 1] = ']';
    for (guint i = 0; i < tr_node_count(members); i++)
        tr_write_member(g_string_append_c(header, '\n'), TR_FORMAT_TOML, tr_node_child(members, i));
    if (text->len > 0)
        g_string_prepend_c(header, '\n');
    tr_lines_append(text, header->str);
}

static void
add_section(GString *text, const TrNode *table, const TrNode *member)
{
    g_autoptr(GString) header = g_string_new("[");
    write_path(header, NULL, table);
    for (guint depth = tr_node_depth(table) + 1;; depth++) {
        tr_write_key(header, TR_FORMAT_TOML, member->key);
        g_string_append_c(header, '.');
        if (depth == HEADER_DEPTH || tr_node_count(member) != 1 ||
            tr_node_child(member, 0)->kind != TR_NODE_TABLE)
            break;
        member = tr_node_child(member, 0);
    }
    append_section(text, header, member);
}

/* For a table that so far is only the parent of other headers. */
static void
add_own_header(GString *text, const TrNode *table, const TrNode *member)
{
    g_autoptr(GString) header = g_string_new("[");
    g_autoptr(TrNode) members = tr_node_new(TR_NODE_TABLE, NULL, NULL);
    tr_node_append(members, tr_node_copy(member));
    write_path(header, NULL, table);
    append_section(text, header, members);
}

static void
add_statement(GString *text, const TrNode *table, const TrNode *member)
{
    const TrNode *section = table, *last = table;
    while (section->form == TR_FORM_DOTTED)
        section = section->parent;
    for (guint i = 0; i < tr_node_count(table); i++)
        if (tr_node_child(table, i)->form == TR_FORM_INLINE)
            last = tr_node_child(table, i);

    g_autofree char *indent = tr_lines_indent(text, last->start);
    g_autoptr(GString) line = g_string_new(indent);
    write_path(line, section, table);
    tr_write_member(line, TR_FORMAT_TOML, member);
    tr_lines_insert_after(text, table->end, line->str);
}

static void
add(GString *text, const TrNode *table, const TrNode *member)
{
    if (table->form == TR_FORM_INLINE)
        tr_braces_add(text, TR_FORMAT_TOML, table, member);
    else if (member->kind == TR_NODE_TABLE && tr_node_depth(table) < HEADER_DEPTH)
        add_section(text, table, member);
    else if (table->form == TR_FORM_IMPLICIT)
        add_own_header(text, table, member);
    else
        add_statement(text, table, member);
}

static void
replace(GString *text, const TrNode *old, const TrNode *member)
{
    if (old->form == TR_FORM_INLINE)
        tr_braces_replace(text, TR_FORMAT_TOML, old, member);
}

/* Finds each section of @node, and each of its statements that stands in another's section. */
static void
collect_pieces(GPtrArray *pieces, const TrNode *node, gboolean in_collected_section)
{
    gboolean is_section = node->form == TR_FORM_BLOCK && node->kind == TR_NODE_TABLE;
    if (is_section || (node->form == TR_FORM_INLINE && !in_collected_section))
        g_ptr_array_add(pieces, (gpointer)node);
    for (guint i = 0; node->form != TR_FORM_INLINE && i < tr_node_count(node); i++)
        collect_pieces(pieces, tr_node_child(node, i), in_collected_section || is_section);
}

static int
last_first(gconstpointer a, gconstpointer b)
{
    gsize first = (*(const TrNode *const *)a)->start, second = (*(const TrNode *const *)b)->start;
    return (first < second) - (first > second);
}

/* A section takes the empty line above it along, as it came with one. */
static gsize
start_with_gap(const GString *text, const TrNode *section)
{
    gsize line = tr_lines_start(text, section->start);
    gsize above = tr_lines_before_ending(text, line);
    return tr_lines_start(text, above) == above ? above : line;
}

static void
remove_member(GString *text, const TrNode *member)
{
    if (member->parent->form == TR_FORM_INLINE) {
        tr_braces_remove(text, member);
        return;
    }
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    collect_pieces(pieces, member, FALSE);
    g_ptr_array_sort(pieces, last_first);
    for (guint i = 0; i < pieces->len; i++) {
        const TrNode *piece = g_ptr_array_index(pieces, i);
        gsize start = piece->form == TR_FORM_BLOCK ? start_with_gap(text, piece) : piece->start;
        tr_lines_remove(text, start, piece->end);
    }
}

const TrSyntax tr_toml_syntax = {tr_toml_parse, add, replace, remove_member, .max_size = 4 << 20};
