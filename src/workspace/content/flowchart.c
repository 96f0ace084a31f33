#include "workspace/content/flowchart.h"

#include "base/error.h"
#include "base/json-reader.h"
#include "schema/mermaid.h"

typedef struct {
    const char *label, *shape;
} Node;

typedef struct {
    guint source, target; /* places in `nodes` */
    const char *label;
} Edge;

typedef struct {
    JsonNode *root; /* owns the strings */
    GArray *nodes, *edges;
} Flowchart;

static void
flowchart_clear(Flowchart *chart)
{
    g_clear_pointer(&chart->root, json_node_unref);
    g_array_unref(chart->nodes);
    g_array_unref(chart->edges);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flowchart, flowchart_clear)

static const char *
text_of(JsonObject *object, const char *key)
{
    const char *text = tr_json_get_string(object, key);
    return text != NULL ? text : "";
}

/* Leaves @chart empty on failure. Like the editor, drops an edge whose node is missing. */
static gboolean
read_flowchart(Flowchart *chart, const char *data, GError **error)
{
    chart->nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    chart->edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    chart->root = tr_json_parse(*data != '\0' ? data : "{}", -1, error);

    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    JsonArray *nodes = tr_json_get_array(tr_json_as_object(chart->root), "nodes");
    for (guint i = 0; nodes != NULL && i < json_array_get_length(nodes); i++) {
        JsonObject *object = tr_json_as_object(json_array_get_element(nodes, i));
        JsonObject *look = tr_json_get_object(object, "data");
        Node node = {text_of(look, "label"), text_of(look, "shape")};
        g_array_append_val(chart->nodes, node);
        g_hash_table_insert(places, (char *)text_of(object, "id"), GUINT_TO_POINTER(i + 1));
    }

    JsonArray *edges = tr_json_get_array(tr_json_as_object(chart->root), "edges");
    for (guint i = 0; edges != NULL && i < json_array_get_length(edges); i++) {
        JsonObject *object = tr_json_as_object(json_array_get_element(edges, i));
        guint source = GPOINTER_TO_UINT(g_hash_table_lookup(places, text_of(object, "source")));
        guint target = GPOINTER_TO_UINT(g_hash_table_lookup(places, text_of(object, "target")));
        Edge edge = {source - 1, target - 1, text_of(object, "label")};
        if (source > 0 && target > 0)
            g_array_append_val(chart->edges, edge);
    }
    return chart->root != NULL;
}

static void
write_node(const Node *node, GString *out)
{
    /* The app's shape, then Mermaid's brackets. The first is for any other shape too. */
    static const char *const shapes[][3] = {
        {"rectangle", "[", "]"},       {"oval", "([", "])"},     {"diamond", "{", "}"},
        {"parallelogram", "[/", "/]"}, {"database", "[(", ")]"}, {"document", ">", "]"},
        {"cloud", "(", ")"},           {"circle", "((", "))"},
    };
    gsize i = G_N_ELEMENTS(shapes) - 1;
    while (i > 0 && !g_str_equal(shapes[i][0], node->shape))
        i--;
    g_string_append(out, shapes[i][1]);
    tr_mermaid_write_label(out, *node->label != '\0' ? node->label : " ");
    g_string_append(out, shapes[i][2]);
}

gboolean
tr_flowchart_write_mermaid(const char *data, GString *out, GError **error)
{
    g_auto(Flowchart) chart = {0};
    g_autoptr(GError) cause = NULL;
    if (!read_flowchart(&chart, data, &cause))
        return tr_fail(error, TR_ERROR_INVALID,
                       _("This Flowchart's data is damaged: %s Read it as it is with format "
                         "\"json\", or restore a revision."),
                       cause->message);

    g_string_append(out, "flowchart TD\n");
    for (guint i = 0; i < chart.nodes->len; i++) {
        g_string_append_printf(out, "n%u", i + 1);
        write_node(&g_array_index(chart.nodes, Node, i), out);
        g_string_append_c(out, '\n');
    }
    for (guint i = 0; i < chart.edges->len; i++) {
        const Edge *edge = &g_array_index(chart.edges, Edge, i);
        g_string_append_printf(out, "n%u -->", edge->source + 1);
        if (*edge->label != '\0') {
            g_string_append_c(out, '|');
            tr_mermaid_write_label(out, edge->label);
            g_string_append_c(out, '|');
        }
        g_string_append_printf(out, " n%u\n", edge->target + 1);
    }
    return TRUE;
}

void
tr_flowchart_write_labels(const char *data, GString *out)
{
    g_auto(Flowchart) chart = {0};
    read_flowchart(&chart, data, NULL);
    for (guint i = 0; i < chart.nodes->len; i++)
        g_string_append_c(g_string_append(out, g_array_index(chart.nodes, Node, i).label), '\n');
    for (guint i = 0; i < chart.edges->len; i++)
        g_string_append_c(g_string_append(out, g_array_index(chart.edges, Edge, i).label), '\n');
}

void
tr_flowchart_outline(const char *data, GPtrArray *lines)
{
    g_auto(Flowchart) chart = {0};
    read_flowchart(&chart, data, NULL);
    const Node *nodes = (const Node *)chart.nodes->data;
    for (guint i = 0; i < chart.nodes->len; i++)
        g_ptr_array_add(lines, g_strdup_printf("node %s (%s)", nodes[i].label, nodes[i].shape));
    for (guint i = 0; i < chart.edges->len; i++) {
        const Edge *edge = &g_array_index(chart.edges, Edge, i);
        g_ptr_array_add(lines, g_strconcat("edge ", nodes[edge->source].label, " -> ",
                                           nodes[edge->target].label,
                                           *edge->label != '\0' ? ": " : "", edge->label, NULL));
    }
}
