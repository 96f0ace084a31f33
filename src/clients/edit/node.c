#include "clients/edit/node.h"

TrNode *
tr_node_new(TrNodeKind kind, const char *key, const char *text)
{
    TrNode *node = g_new0(TrNode, 1);
    node->kind = kind;
    node->key = g_strdup(key);
    node->text = g_strdup(text);
    return node;
}

TrNode *
tr_node_copy(const TrNode *node)
{
    TrNode *copy = tr_node_new(node->kind, node->key, node->text);
    copy->guarded = node->guarded;
    for (guint i = 0; i < tr_node_count(node); i++)
        tr_node_append(copy, tr_node_copy(tr_node_child(node, i)));
    return copy;
}

void
tr_node_free(TrNode *node)
{
    if (node == NULL)
        return;
    g_clear_pointer(&node->by_key, g_hash_table_unref);
    g_clear_pointer(&node->children, g_ptr_array_unref);
    g_free(node->key);
    g_free(node->text);
    g_free(node);
}

TrNode *
tr_node_append(TrNode *parent, TrNode *child)
{
    if (parent->children == NULL)
        parent->children = g_ptr_array_new_with_free_func((GDestroyNotify)tr_node_free);
    g_ptr_array_add(parent->children, child);
    child->parent = parent;
    if (parent->kind == TR_NODE_TABLE) {
        if (parent->by_key == NULL)
            parent->by_key = g_hash_table_new(g_str_hash, g_str_equal);
        child->repeated = !g_hash_table_replace(parent->by_key, child->key, child);
    }
    return child;
}

TrNode *
tr_node_put(TrNode *table, TrNode *child)
{
    TrNode *old = tr_node_get(table, child->key);
    guint index = 0;
    if (old == NULL || !g_ptr_array_find(table->children, old, &index))
        return tr_node_append(table, child);
    table->children->pdata[index] = child;
    child->parent = table;
    g_hash_table_replace(table->by_key, child->key, child);
    tr_node_free(old);
    return child;
}

TrNode *
tr_node_put_string(TrNode *table, const char *key, const char *text)
{
    return tr_node_put(table, tr_node_new(TR_NODE_STRING, key, text));
}

void
tr_node_drop(TrNode *table, const char *key)
{
    TrNode *old = tr_node_get(table, key);
    if (old == NULL)
        return;
    g_hash_table_remove(table->by_key, key);
    g_ptr_array_remove(table->children, old);
}

guint
tr_node_count(const TrNode *node)
{
    return node != NULL && node->children != NULL ? node->children->len : 0;
}

TrNode *
tr_node_get(const TrNode *table, const char *key)
{
    return table != NULL && table->by_key != NULL ? g_hash_table_lookup(table->by_key, key) : NULL;
}

const char *
tr_node_get_string(const TrNode *table, const char *key)
{
    const TrNode *node = tr_node_get(table, key);
    return tr_node_is(node, TR_NODE_STRING) ? node->text : NULL;
}

gboolean
tr_node_is(const TrNode *node, TrNodeKind kind)
{
    return node != NULL && node->kind == kind;
}

gboolean
tr_node_is_literal(const TrNode *node, const char *text)
{
    return tr_node_is(node, TR_NODE_LITERAL) && g_str_equal(node->text, text);
}

gboolean
tr_node_has_item(const TrNode *array, const char *text)
{
    for (guint i = 0; i < tr_node_count(array); i++)
        if (g_strcmp0(tr_node_child(array, i)->text, text) == 0)
            return TRUE;
    return FALSE;
}

TrNode *
tr_node_child(const TrNode *node, guint index)
{
    return g_ptr_array_index(node->children, index);
}

guint
tr_node_depth(const TrNode *node)
{
    guint depth = 0;
    for (; node->parent != NULL; node = node->parent)
        depth++;
    return depth;
}

static gboolean
is_table_or_nothing(const TrNode *node)
{
    return node == NULL || node->kind == TR_NODE_NULL || node->kind == TR_NODE_TABLE;
}

static gboolean
tables_equal(const TrNode *a, const TrNode *b)
{
    for (guint i = 0; a != NULL && i < tr_node_count(a); i++) {
        const TrNode *member = tr_node_child(a, i);
        gboolean overridden = tr_node_get(a, member->key) != member;
        if (!overridden && !tr_node_equal(member, tr_node_get(b, member->key)))
            return FALSE;
    }
    for (guint i = 0; b != NULL && i < tr_node_count(b); i++) {
        const char *key = tr_node_child(b, i)->key;
        if (tr_node_get(a, key) == NULL && !tr_node_equal(NULL, tr_node_get(b, key)))
            return FALSE;
    }
    return TRUE;
}

gboolean
tr_node_equal(const TrNode *a, const TrNode *b)
{
    if (is_table_or_nothing(a) || is_table_or_nothing(b))
        return is_table_or_nothing(a) && is_table_or_nothing(b) && tables_equal(a, b);
    if (a->kind != b->kind || g_strcmp0(a->text, b->text) != 0 ||
        tr_node_count(a) != tr_node_count(b))
        return FALSE;
    for (guint i = 0; i < tr_node_count(a); i++)
        if (!tr_node_equal(tr_node_child(a, i), tr_node_child(b, i)))
            return FALSE;
    return TRUE;
}
