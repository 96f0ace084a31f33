/* An ERD's rows to and from JSON. Only the known fields pass, so nothing else that a snapshot
 * holds can reach a result. */
#include "base/json-reader.h"
#include "base/json-writer.h"
#include "workspace/content/erd.h"

/* Returns (transfer full) a string as it is, and any other value as JSON; NULL for null. */
static char *
cell_from_json(JsonNode *node)
{
    if (node == NULL || JSON_NODE_HOLDS_NULL(node))
        return NULL;
    if (tr_json_as_string(node) != NULL)
        return json_node_dup_string(node);
    GString *text = g_string_new(NULL);
    tr_json_node(text, NULL, node);
    return g_string_free(text, FALSE);
}

/* As the app does when it saves a column. */
static void
tidy_default(char **cells)
{
    char *value = cells[TR_COLUMN_DEFAULT];
    const char *nullable = cells[TR_COLUMN_IS_NULLABLE];
    if (value != NULL && g_ascii_strcasecmp(g_strstrip(value), "NULL") == 0 && nullable != NULL &&
        !tr_cell_is_true(nullable))
        value[0] = '\0';
}

static gboolean
names_missing_entity(const TrErd *erd, const char *id)
{
    return id != NULL && *id != '\0' && tr_erd_get(erd, TR_ERD_ENTITIES, id) == NULL;
}

static void
read_row(TrErd *erd, TrErdPart part, JsonObject *object, const char *id, const char *owner)
{
    char *cells[TR_ROW_MAX_CELLS] = {g_strdup(id), g_strdup(owner)};
    guint count = TR_ROW_FIELDS;
    for (const TrErdField *field = tr_erd_tables[part].fields; field->name != NULL; field++)
        cells[count++] = cell_from_json(tr_json_get(object, field->name));

    /* The ids of constraints and indexes are made from names, so two tables can share one. */
    TrCells other = tr_erd_get(erd, part, id);
    if ((part == TR_ERD_CONSTRAINTS || part == TR_ERD_INDEXES) && other != NULL &&
        g_strcmp0(other[TR_ROW_OWNER], owner) != 0) {
        g_free(cells[TR_ROW_ID]);
        cells[TR_ROW_ID] = g_strconcat(owner, ":", id, NULL);
    }
    if (part == TR_ERD_COLUMNS)
        tidy_default(cells);
    /* A line to a table that is gone cannot be drawn, nor stored. */
    if (part != TR_ERD_RELATIONSHIPS || !(names_missing_entity(erd, cells[TR_LINK_SOURCE]) ||
                                          names_missing_entity(erd, cells[TR_LINK_TARGET])))
        tr_erd_add(erd, part, (TrCells)cells);

    for (guint i = 0; i < count; i++)
        g_free(cells[i]);
}

static gboolean
read_rows(TrErd *erd, TrErdPart part, JsonObject *parent, const char *owner)
{
    JsonNode *node = tr_json_get(parent, tr_erd_tables[part].key);
    JsonArray *list = tr_json_as_array(node);
    if (list == NULL)
        return node == NULL || JSON_NODE_HOLDS_NULL(node);

    gboolean sound = TRUE;
    for (guint i = 0; i < json_array_get_length(list); i++) {
        JsonObject *object = tr_json_as_object(json_array_get_element(list, i));
        g_autofree char *id = cell_from_json(tr_json_get(object, "id"));
        if (id == NULL || *id == '\0') {
            sound = FALSE;
        } else if (part != TR_ERD_ENTITIES) {
            read_row(erd, part, object, id, owner);
        } else if (tr_erd_get(erd, part, id) == NULL) {
            read_row(erd, part, object, id, owner);
            for (TrErdPart child = TR_ERD_COLUMNS; child <= TR_ERD_INDEXES; child++)
                sound &= read_rows(erd, child, object, id);
        }
    }
    return sound;
}

gboolean
tr_erd_read_snapshot(TrErd *erd, JsonObject *snapshot)
{
    gboolean sound = read_rows(erd, TR_ERD_ENTITIES, snapshot, NULL);
    return read_rows(erd, TR_ERD_RELATIONSHIPS, snapshot, NULL) && sound;
}

static void
write_field(GString *out, const char *key, TrFieldType type, const char *cell)
{
    if (type == TR_FIELD_FLAG)
        tr_json_bool(out, key, tr_cell_is_true(cell));
    else if (type == TR_FIELD_INT)
        tr_cell_write_int(out, key, cell);
    else if (type == TR_FIELD_REAL)
        tr_json_double(out, key, g_ascii_strtod(cell, NULL));
    else
        tr_json_string(out, key, type == TR_FIELD_REMARK && cell == NULL ? "" : cell);
}

/* Only strings pass, in compact form, whatever else the stored array holds. */
static void
write_ids(GString *out, const char *key, const char *cell)
{
    g_autoptr(JsonNode) root = tr_json_parse(cell, -1, NULL);
    JsonArray *ids = tr_json_as_array(root);
    tr_json_begin_array(out, key);
    for (guint i = 0; ids != NULL && i < json_array_get_length(ids); i++) {
        g_autofree char *id = cell_from_json(json_array_get_element(ids, i));
        tr_json_string(out, NULL, id);
    }
    tr_json_end_array(out);
}

static void
write_fields(GString *out, TrErdPart part, TrCells row, gboolean app)
{
    const TrErdTable *table = &tr_erd_tables[part];
    tr_json_string(out, "id", row[TR_ROW_ID]);
    if (app && table->of_entity)
        tr_json_string(out, "entityId", row[TR_ROW_OWNER]);
    else if (app)
        tr_cell_write_int(out, "diagramId", row[TR_ROW_OWNER]);
    if (app && (part == TR_ERD_CONSTRAINTS || part == TR_ERD_INDEXES))
        tr_json_string(out, "entity_id", row[TR_ROW_OWNER]);

    TrCells cell = row + TR_ROW_FIELDS;
    for (const TrErdField *field = table->fields; field->name != NULL; field++, cell++) {
        TrFieldType type = app && field->type == TR_FIELD_REMARK ? TR_FIELD_OPTIONAL : field->type;
        if (app)
            write_field(out, field->app_name != NULL ? field->app_name : field->name, type, *cell);
        if (type == TR_FIELD_IDS)
            write_ids(out, field->name, *cell);
        else if (!app || field->twice)
            write_field(out, field->name, type, *cell);
    }
    if (app)
        tr_cell_write_time(out, "createdAt", row[TR_ROW_CREATED]);
}

static void
write_rows(GString *out, const TrErd *erd, TrErdPart part, const GPtrArray *rows, gboolean app)
{
    tr_json_begin_array(out, tr_erd_tables[part].key);
    for (guint i = 0; i < rows->len; i++) {
        TrCells row = rows->pdata[i];
        tr_json_begin_object(out, NULL);
        write_fields(out, part, row, app);
        if (part == TR_ERD_ENTITIES) {
            for (TrErdPart child = TR_ERD_COLUMNS; child <= TR_ERD_INDEXES; child++)
                write_rows(out, erd, child, tr_erd_get_children(erd, child, row), app);
        }
        tr_json_end_object(out);
    }
    tr_json_end_array(out);
}

void
tr_erd_write_snapshot(const TrErd *erd, GString *out)
{
    write_rows(out, erd, TR_ERD_ENTITIES, erd->rows[TR_ERD_ENTITIES], FALSE);
    write_rows(out, erd, TR_ERD_RELATIONSHIPS, erd->rows[TR_ERD_RELATIONSHIPS], FALSE);
}

void
tr_erd_write_app_rows(const TrErd *erd, GString *out)
{
    write_rows(out, erd, TR_ERD_ENTITIES, erd->rows[TR_ERD_ENTITIES], TRUE);
    write_rows(out, erd, TR_ERD_RELATIONSHIPS, erd->rows[TR_ERD_RELATIONSHIPS], TRUE);
}
