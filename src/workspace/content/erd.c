#include "workspace/content/erd.h"

#include "base/json-reader.h"

static const TrErdField entity_fields[] = {
    {"name", NULL, TR_FIELD_TEXT},      {"x", NULL, TR_FIELD_REAL, "0"},
    {"y", NULL, TR_FIELD_REAL, "0"},    {"color", NULL, TR_FIELD_OPTIONAL, "#6366f1"},
    {"comment", NULL, TR_FIELD_REMARK}, {0},
};

static const TrErdField column_fields[] = {
    {"name", NULL, TR_FIELD_TEXT},
    {"type", NULL, TR_FIELD_TEXT},
    {"is_pk", "isPk", TR_FIELD_FLAG, "0"},
    {"is_nullable", "isNullable", TR_FIELD_FLAG, "1"},
    {"is_unique", "isUnique", TR_FIELD_FLAG, "0", .twice = TRUE},
    {"default_value", "defaultValue", TR_FIELD_OPTIONAL, .twice = TRUE},
    {"enum_values", "enumValues", TR_FIELD_REMARK, .twice = TRUE},
    {"comment", NULL, TR_FIELD_REMARK},
    {"max_length", "maxLength", TR_FIELD_INT, .twice = TRUE},
    {"numeric_precision", "numericPrecision", TR_FIELD_INT, .twice = TRUE},
    {"numeric_scale", "numericScale", TR_FIELD_INT, .twice = TRUE},
    {"sort_order", "sortOrder", TR_FIELD_INT, "0"},
    {0},
};

static const TrErdField constraint_fields[] = {
    {"kind", NULL, TR_FIELD_TEXT},
    {"name", NULL, TR_FIELD_OPTIONAL},
    {"column_ids", "columnIds", TR_FIELD_IDS, "[]", .twice = TRUE},
    {"expression", NULL, TR_FIELD_OPTIONAL},
    {0},
};

static const TrErdField index_fields[] = {
    {"name", NULL, TR_FIELD_TEXT},
    {"column_ids", "columnIds", TR_FIELD_IDS, "[]", .twice = TRUE},
    {"is_unique", "isUnique", TR_FIELD_FLAG, "0"},
    {"algorithm", NULL, TR_FIELD_OPTIONAL},
    {0},
};

static const TrErdField relationship_fields[] = {
    {"source_entity_id", "sourceEntityId", TR_FIELD_OPTIONAL},
    {"target_entity_id", "targetEntityId", TR_FIELD_OPTIONAL},
    {"source_column_id", "sourceColumnId", TR_FIELD_OPTIONAL},
    {"target_column_id", "targetColumnId", TR_FIELD_OPTIONAL},
    {"source_handle", "sourceHandle", TR_FIELD_OPTIONAL},
    {"target_handle", "targetHandle", TR_FIELD_OPTIONAL},
    {"type", NULL, TR_FIELD_OPTIONAL, "one-to-many"},
    {"label", NULL, TR_FIELD_OPTIONAL},
    {"on_delete", "onDelete", TR_FIELD_OPTIONAL},
    {"on_update", "onUpdate", TR_FIELD_OPTIONAL},
    {"constraint_name", "constraintName", TR_FIELD_OPTIONAL},
    {0},
};

const TrErdTable tr_erd_tables[TR_ERD_PARTS] = {
    {"entities", "entities", "erd-entities", FALSE, entity_fields},
    {"columns", "columns", "erd-columns", TRUE, column_fields},
    {"constraints", "table_constraints", "erd-constraints", TRUE, constraint_fields},
    {"indexes", "table_indexes", "erd-indexes", TRUE, index_fields},
    {"relationships", "relationships", "erd-relationships", FALSE, relationship_fields},
};

TrErd *
tr_erd_new(void)
{
    TrErd *erd = g_new(TrErd, 1);
    for (TrErdPart part = 0; part < TR_ERD_PARTS; part++) {
        erd->rows[part] = g_ptr_array_new_with_free_func(g_free);
        erd->by_id[part] = g_hash_table_new(g_str_hash, g_str_equal);
        erd->by_owner[part] =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    }
    return erd;
}

void
tr_erd_free(TrErd *erd)
{
    for (TrErdPart part = 0; part < TR_ERD_PARTS; part++) {
        g_hash_table_unref(erd->by_owner[part]);
        g_hash_table_unref(erd->by_id[part]);
        g_ptr_array_unref(erd->rows[part]);
    }
    g_free(erd);
}

static gboolean
is_id_list(const char *text)
{
    return text[0] == '[' && tr_json_check(text, -1, NULL);
}

static const char *
usual_form(const TrErdField *field, const char *cell)
{
    if (cell == NULL || *cell == '\0')
        return field->type == TR_FIELD_TEXT ? "" : field->fallback;
    switch (field->type) {
    case TR_FIELD_FLAG:
        return tr_cell_is_true(cell) ? "1" : "0";
    case TR_FIELD_INT:
        /* The app cannot load an ERD with a larger one. */
        return g_ascii_string_to_signed(cell, 10, G_MININT32, G_MAXINT32, NULL, NULL)
                   ? cell
                   : field->fallback;
    case TR_FIELD_IDS:
        return is_id_list(cell) ? cell : field->fallback;
    default:
        return cell;
    }
}

void
tr_erd_add(TrErd *erd, TrErdPart part, TrCells cells)
{
    if (cells[TR_ROW_ID] == NULL || tr_erd_get(erd, part, cells[TR_ROW_ID]) != NULL)
        return;

    const char *usual[TR_ROW_MAX_CELLS];
    guint count = TR_ROW_FIELDS;
    memcpy(usual, cells, count * sizeof *cells);
    for (const TrErdField *field = tr_erd_tables[part].fields; field->name != NULL; field++) {
        usual[count] = usual_form(field, cells[count]);
        count++;
    }

    char **row = tr_cells_copy(usual, count);
    g_ptr_array_add(erd->rows[part], row);
    g_hash_table_insert(erd->by_id[part], row[TR_ROW_ID], row);
    if (!tr_erd_tables[part].of_entity)
        return;

    GPtrArray *siblings = g_hash_table_lookup(erd->by_owner[part], row[TR_ROW_OWNER]);
    if (siblings == NULL) {
        siblings = g_ptr_array_new();
        g_hash_table_insert(erd->by_owner[part], row[TR_ROW_OWNER], siblings);
    }
    g_ptr_array_add(siblings, row);
}

TrCells
tr_erd_get(const TrErd *erd, TrErdPart part, const char *id)
{
    return id != NULL ? g_hash_table_lookup(erd->by_id[part], id) : NULL;
}

const char *
tr_erd_get_name(const TrErd *erd, TrErdPart part, const char *id)
{
    TrCells row = tr_erd_get(erd, part, id);
    return row != NULL ? row[TR_ROW_FIELDS] : NULL;
}

const GPtrArray *
tr_erd_get_children(const TrErd *erd, TrErdPart part, TrCells entity)
{
    static const GPtrArray none = {0};
    const GPtrArray *children = g_hash_table_lookup(erd->by_owner[part], entity[TR_ROW_ID]);
    return children != NULL ? children : &none;
}

GPtrArray *
tr_erd_name_columns(const TrErd *erd, const char *ids)
{
    g_autoptr(JsonNode) root = tr_json_parse(ids, -1, NULL);
    JsonArray *list = tr_json_as_array(root);
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (guint i = 0; list != NULL && i < json_array_get_length(list); i++) {
        const char *id = tr_json_as_string(json_array_get_element(list, i));
        const char *name = tr_erd_get_name(erd, TR_ERD_COLUMNS, id);
        if (name != NULL)
            g_ptr_array_add(names, (char *)name);
    }
    return names;
}
