/* What must hold for any text in a client's file. The fuzzers and the unit test share it. */
#pragma once

#include "clients/edit/editor.h"
#include "clients/file.h"

static TrEditor *
open_text(const TrClient *client, const char *text, gsize size, GError **error)
{
    const char *const focus[] = {client->servers_key, NULL};
    return tr_editor_new(client, focus, "file", g_string_new_len(text, (gssize)size), error);
}

/* An edit is refused with its place, or a new reading of the text has @value as the entry. */
static gboolean
check_edit(const TrClient *client, TrEditor *editor, const TrNode *value)
{
    const char *const keys[] = {client->servers_key, "trestle", NULL};
    g_autoptr(GError) error = NULL;
    if (!tr_editor_put(editor, keys, value, &error)) {
        g_assert_true(g_str_has_prefix(error->message, "file, line "));
        return FALSE;
    }
    const GString *text = tr_editor_text(editor);
    g_autoptr(TrEditor) again = open_text(client, text->str, text->len, &error);
    g_assert_no_error(error);
    const TrNode *entry = NULL;
    g_assert_true(tr_editor_get(again, keys, &entry, NULL));
    g_assert_true(tr_node_equal(entry, value));
    return TRUE;
}

/* Returns whether an entry could be put into the text and taken out again. */
static gboolean
check_client_file(const char *id, const void *text, gsize size)
{
    const TrClient *client = tr_client_lookup(id, NULL);
    g_autoptr(TrEditor) editor = open_text(client, text, size, NULL);
    g_autoptr(TrNode) entry = tr_node_new(TR_NODE_TABLE, "trestle", NULL);
    tr_node_put_string(entry, "command", "C:\\é \"x\"\n");
    tr_node_append(tr_node_put(entry, tr_node_new(TR_NODE_ARRAY, "args", NULL)),
                   tr_node_new(TR_NODE_STRING, NULL, "mcp"));
    tr_node_put_string(tr_node_put(entry, tr_node_new(TR_NODE_TABLE, "env", NULL)), "NO", "1");
    return editor != NULL && check_edit(client, editor, entry) && check_edit(client, editor, NULL);
}
