#include "workspace/content/content.h"

#include "base/error.h"
#include "base/json-reader.h"
#include "base/json-writer.h"
#include "workspace/content/note.h"

#define ENVELOPE_VERSION 1

void
tr_content_clear(TrContent *content)
{
    g_clear_pointer(&content->title, g_free);
    g_clear_pointer(&content->body, g_free);
    g_clear_pointer(&content->project_id, g_free);
    g_clear_pointer(&content->erd, tr_erd_free);
}

void
tr_content_write_body(const TrContent *content, GString *out, const char *key)
{
    g_autofree char *shorter = tr_note_omit_files(content->body);
    tr_json_string(out, key, shorter != NULL ? shorter : content->body);
}

void
tr_content_write_members(const TrContent *content, gboolean for_result, GString *out)
{
    tr_json_string(out, content->kind->title, content->title);
    if (content->erd != NULL) {
        tr_json_string(out, "source_type", "blank");
        tr_erd_write_snapshot(content->erd, out);
        tr_json_begin_object(out, "viewport");
        tr_json_double(out, "x", content->viewport_x);
        tr_json_double(out, "y", content->viewport_y);
        tr_json_double(out, "zoom", content->viewport_zoom);
        tr_json_end_object(out);
    }

    const char *key = content->erd != NULL ? "dbml_source" : content->kind->content;
    if (for_result)
        tr_content_write_body(content, out, key);
    else
        tr_json_string(out, key, content->body);
}

void
tr_content_write_snapshot(const TrContent *content, gboolean for_result, GString *out,
                          const char *key)
{
    tr_json_begin_object(out, key);
    tr_content_write_members(content, for_result, out);
    if (content->erd != NULL)
        tr_json_null(out, "data");
    else
        tr_cell_write_int(out, "project_id", content->project_id);
    tr_json_end_object(out);
}

char *
tr_snapshot_to_changes(const TrContent *content, const char *source, const char *restored_from)
{
    GString *out = g_string_new(NULL);
    tr_json_begin_object(out, NULL);
    tr_json_int(out, "schema_version", ENVELOPE_VERSION);
    tr_json_string(out, "source", source);
    tr_content_write_snapshot(content, FALSE, out, "snapshot");
    if (restored_from != NULL)
        tr_json_string(out, "restored_from_id", restored_from);
    tr_json_end_object(out);
    return g_string_free(out, FALSE);
}

/* Returns (transfer full) the value of @text, which some versions encoded twice; or NULL. */
static JsonNode *
parse_changes(const char *text)
{
    g_autoptr(JsonNode) root = text != NULL ? tr_json_parse(text, -1, NULL) : NULL;
    const char *inner = tr_json_as_string(root);
    return inner != NULL ? tr_json_parse(inner, -1, NULL) : g_steal_pointer(&root);
}

static const char *
known_source(const char *source)
{
    static const char *const sources[] = {"manual", "mcp", "restore"};
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++) {
        if (g_strcmp0(source, sources[i]) == 0)
            return sources[i];
    }
    return "autosave";
}

static const char *
read_erd(TrContent *content, JsonObject *object)
{
    JsonObject *viewport = tr_json_get_object(object, "viewport");
    double zoom = tr_json_get_double(viewport, "zoom", 1);
    content->viewport_x = tr_json_get_double(viewport, "x", 0);
    content->viewport_y = tr_json_get_double(viewport, "y", 0);
    content->viewport_zoom = zoom > 0 ? zoom : 1;
    content->body = tr_cell_dup(tr_json_get_string(object, "dbml_source"));
    content->erd = tr_erd_new();

    if (!tr_erd_read_snapshot(content->erd, object))
        return _("Some of its tables, columns or relationships are damaged.");
    if (g_strcmp0(tr_json_get_string(object, "source_type"), "production_db") == 0)
        return _("It is the layout of a live database, not an ERD.");
    if (tr_json_get_array(object, "entities") == NULL)
        return _("It does not hold the ERD's tables.");
    return NULL;
}

static gboolean
is_json_object(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '{' && tr_json_check(text, -1, NULL);
}

static const char *
read_text(TrContent *content, JsonObject *object)
{
    gint64 project = tr_json_get_int(object, "project_id", 0);
    if (project == 0)
        project = tr_cell_int(tr_json_get_string(object, "project_id"));
    if (project != 0)
        content->project_id = g_strdup_printf("%" G_GINT64_FORMAT, project);

    JsonNode *body = tr_json_get(object, content->kind->content);
    if (content->kind != &tr_notes && (tr_json_as_object(body) || tr_json_as_array(body))) {
        GString *text = g_string_new(NULL);
        tr_json_node(text, NULL, body);
        content->body = g_string_free(text, FALSE);
    } else {
        content->body = tr_cell_dup(tr_json_as_string(body));
    }

    if (body == NULL)
        return _("It does not hold the document's content.");
    gboolean sound = content->body[0] != '\0'
                         ? content->kind != &tr_flowcharts || is_json_object(content->body)
                         : JSON_NODE_HOLDS_NULL(body) || tr_json_as_string(body) != NULL;
    return sound ? NULL : _("Its content is damaged.");
}

void
tr_snapshot_read(TrSnapshot *snapshot, const TrKind *kind, const char *changes)
{
    g_autoptr(JsonNode) root = parse_changes(changes);
    JsonObject *object = tr_json_as_object(root);
    *snapshot = (TrSnapshot){.content.kind = kind, .source = known_source(NULL)};

    if (tr_json_get_int(object, "schema_version", 0) == ENVELOPE_VERSION &&
        tr_json_get_object(object, "snapshot") != NULL) {
        snapshot->source = known_source(tr_json_get_string(object, "source"));
        object = tr_json_get_object(object, "snapshot");
    }

    TrContent *content = &snapshot->content;
    content->title = tr_cell_dup(tr_json_get_string(object, kind->title));
    snapshot->fault = kind == &tr_diagrams ? read_erd(content, object) : read_text(content, object);
    if (object == NULL)
        snapshot->fault = _("Its stored text is damaged.");
}

void
tr_snapshot_clear(TrSnapshot *snapshot)
{
    tr_content_clear(&snapshot->content);
}
