#include "schema/joins.h"

static const TrTable *
other_end(const TrForeignKey *key, const TrTable *table)
{
    return key->table == table ? tr_key_get_target(key) : key->table;
}

static void
visit(const TrTable *table, const GPtrArray *keys, GHashTable *reached_by, GPtrArray *queue)
{
    for (guint i = 0; i < keys->len; i++) {
        const TrTable *next = other_end(keys->pdata[i], table);
        if (next != NULL && !g_hash_table_contains(reached_by, next)) {
            g_hash_table_insert(reached_by, (gpointer)next, keys->pdata[i]);
            g_ptr_array_add(queue, (gpointer)next);
        }
    }
}

/* Searches breadth first from @start until it meets a table in @joined, then walks back, so that
 * the steps come in an order in which a query can name them. */
static void
join_table(const TrTable *start, GHashTable *joined, GArray *joins)
{
    g_autoptr(GHashTable) reached_by = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_hash_table_insert(reached_by, (gpointer)start, NULL);
    g_ptr_array_add(queue, (gpointer)start);

    for (guint i = 0; i < queue->len && joins->len > 0; i++) {
        const TrTable *table = queue->pdata[i];
        if (!g_hash_table_contains(joined, table)) {
            visit(table, table->keys, reached_by, queue);
            visit(table, table->incoming, reached_by, queue);
            continue;
        }
        while (table != start) {
            const TrForeignKey *key = g_hash_table_lookup(reached_by, table);
            table = other_end(key, table);
            g_array_append_vals(joins, &(TrJoin){table, key}, 1);
            g_hash_table_add(joined, (gpointer)table);
        }
        return;
    }
    g_array_append_vals(joins, &(TrJoin){start, NULL}, 1);
    g_hash_table_add(joined, (gpointer)start);
}

GArray *
tr_joins_find(const GPtrArray *tables)
{
    GArray *joins = g_array_new(FALSE, FALSE, sizeof(TrJoin));
    g_autoptr(GHashTable) joined = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < tables->len; i++)
        join_table(tables->pdata[i], joined, joins);
    return joins;
}
