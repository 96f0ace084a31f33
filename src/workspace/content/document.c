#include "workspace/content/document.h"

#include "base/error.h"

/* The same words whether it is missing, in the trash or another user's. */
static gboolean
fail_not_found(const TrKind *kind, const char *name, GError **error)
{
    return tr_fail(error, TR_ERROR_NOT_FOUND,
                   _("Document not found: none of type %s has the uid or id \"%s\". "
                     "workspace_list_files lists those that can be read."),
                   kind->table, name);
}

static double
read_number(const char *cell, double fallback)
{
    return cell != NULL ? g_ascii_strtod(cell, NULL) : fallback;
}

static void
take_document(TrCells cells, gpointer data)
{
    TrDocument *document = data;
    TrContent *content = &document->content;
    if (document->cells != NULL)
        return;
    document->cells = tr_cells_copy(cells, TR_DOCUMENT_CONTENT);
    content->title = tr_cell_dup(cells[TR_DOCUMENT_TITLE]);
    content->project_id = g_strdup(cells[TR_DOCUMENT_PROJECT]);
    content->body = tr_cell_dup(cells[TR_DOCUMENT_CONTENT]);
    if (content->erd != NULL) {
        content->viewport_x = read_number(cells[TR_DOCUMENT_CONTENT + 1], 0);
        content->viewport_y = read_number(cells[TR_DOCUMENT_CONTENT + 2], 0);
        content->viewport_zoom = read_number(cells[TR_DOCUMENT_CONTENT + 3], 1);
    }
}

typedef struct {
    TrErd *erd;
    TrErdPart part;
} PartSink;

static void
take_erd_row(TrCells cells, gpointer data)
{
    const PartSink *sink = data;
    tr_erd_add(sink->erd, sink->part, cells);
}

TrDocument *
tr_document_load(TrStore *store, const TrKind *kind, const char *name, GError **error)
{
    g_autoptr(TrDocument) document = g_new0(TrDocument, 1);
    document->content.kind = kind;
    document->content.erd = kind == &tr_diagrams ? tr_erd_new() : NULL;

    TrRowName row;
    tr_row_name_parse(&row, name);
    g_auto(TrStoreBatch) batch = {0};
    tr_store_batch_add(
        &batch, (TrStoreQuery){"document", kind, {row.uid, row.id}, take_document, document});
    PartSink sinks[TR_ERD_PARTS];
    for (TrErdPart part = 0; kind == &tr_diagrams && part < TR_ERD_PARTS; part++) {
        sinks[part] = (PartSink){document->content.erd, part};
        const char *file = tr_erd_tables[part].query;
        tr_store_batch_add(
            &batch, (TrStoreQuery){file, kind, {row.uid, row.id}, take_erd_row, &sinks[part]});
    }

    if (!tr_store_run_batch(store, &batch, error))
        return NULL;
    if (document->cells == NULL) {
        fail_not_found(kind, name, error);
        return NULL;
    }
    return g_steal_pointer(&document);
}

void
tr_document_free(TrDocument *document)
{
    tr_content_clear(&document->content);
    g_free((gpointer)document->cells);
    g_free(document);
}

const char *
tr_document_name(TrCells cells)
{
    const char *uid = cells[TR_DOCUMENT_UID];
    return uid != NULL && g_uuid_string_is_valid(uid) ? uid : cells[TR_DOCUMENT_ID];
}

gboolean
tr_history_query(TrStore *store, const char *name, TrStoreQuery *query, char **updated,
                 GError **error)
{
    TrRowName row;
    tr_row_name_parse(&row, name);
    g_auto(TrStoreBatch) batch = {0};
    TrStoreQuery *document = tr_store_batch_add(
        &batch, (TrStoreQuery){"document-updated", query->kind, {row.uid, row.id}});
    TrStoreQuery *revisions = tr_store_batch_add(&batch, *query);
    revisions->params[0] = row.uid;
    revisions->params[1] = row.id;

    if (!tr_store_run_batch(store, &batch, error))
        return FALSE;
    if (document->rows->len == 0)
        return fail_not_found(query->kind, name, error);
    if (updated != NULL)
        *updated = g_strdup(((TrCells)document->rows->pdata[0])[0]);
    query->rows = g_steal_pointer(&revisions->rows);
    return TRUE;
}

const char **
tr_revision_load(TrStore *store, const TrKind *kind, const char *name, const char *revision_id,
                 GError **error)
{
    TrRowName revision;
    tr_row_name_parse(&revision, revision_id);
    g_auto(TrStoreQuery) query = {"revision", kind, {NULL, NULL, revision.id}};
    if (!tr_history_query(store, name, &query, NULL, error))
        return NULL;
    if (query.rows->len == 0)
        return tr_fail_null(error, TR_ERROR_NOT_FOUND,
                            _("Revision not found: this document has none with the id \"%s\". "
                              "history_list gives its revisions."),
                            revision_id);
    return g_ptr_array_steal_index(query.rows, 0);
}
