/* Any stored revision must be readable as each kind of document. What we store of a sound one must
 * read back the same, and each page of a result must be JSON within the budget. */
#include "base/json-reader.h"
#include "workspace/content/erd-schema.h"
#include "workspace/content/flowchart.h"
#include "workspace/content/outline.h"
#include "workspace/tools/page.h"

static void
check_round_trip(const TrContent *content)
{
    g_autofree char *changes = tr_snapshot_to_changes(content, "mcp", NULL);
    g_auto(TrSnapshot) again = {0};
    tr_snapshot_read(&again, content->kind, changes);
    g_assert_null(again.fault);
    g_autofree char *changes_again = tr_snapshot_to_changes(&again.content, "mcp", NULL);
    g_assert_cmpstr(changes, ==, changes_again);
}

static void
check_pages(const TrContent *content)
{
    g_autofree char *cursor = NULL;
    do {
        g_autoptr(GString) page = g_string_new(NULL);
        tr_content_write_snapshot(content, TRUE, page, NULL);
        g_assert_true(tr_page_cut(page, cursor, NULL));
        g_assert_cmpuint(page->len, <=, TR_RESULT_BUDGET);
        g_autoptr(JsonNode) root = tr_json_parse(page->str, -1, NULL);
        g_assert_nonnull(root);
        g_free(cursor);
        cursor = g_strdup(tr_json_get_string(tr_json_as_object(root), "next_cursor"));
    } while (cursor != NULL);
}

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    static const TrKind *const kinds[] = {&tr_notes, &tr_flowcharts, &tr_diagrams};
    g_autofree char *changes = g_utf8_make_valid((const char *)data, (gssize)size);
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_auto(TrSnapshot) snapshot = {0};
        tr_snapshot_read(&snapshot, kinds[i], changes);
        const TrContent *content = &snapshot.content;
        g_ptr_array_unref(tr_content_outline(content));
        g_autoptr(GString) mermaid = g_string_new(NULL);
        if (kinds[i] == &tr_flowcharts)
            tr_flowchart_write_mermaid(content->body, mermaid, NULL);
        if (content->erd != NULL)
            tr_schema_free(tr_erd_to_schema(content->erd));
        if (snapshot.fault == NULL)
            check_round_trip(content);
        check_pages(content);
    }
    return 0;
}
