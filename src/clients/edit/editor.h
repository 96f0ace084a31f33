/* A client's file, edited in memory. Each edit changes the fewest bytes that it can, and is then
 * parsed again: unless the result means exactly what was intended, it is refused. */
#pragma once

#include "clients/client.h"
#include "clients/edit/node.h"

typedef struct TrEditor TrEditor;

/* @focus is the keys that lead to the table of interest, ending in NULL. The other functions take
 * keys that start with it. @name stands in messages. Takes @text. Fails with TR_ERROR_INVALID. */
TrEditor *tr_editor_new(const TrClient *client, const char *const *focus, const char *name,
                        GString *text, GError **error);
void tr_editor_free(TrEditor *editor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrEditor, tr_editor_free)

/* Sets @node to the value at @keys, or to NULL. It lasts until the next edit. Fails where a name
 * on the way is there twice, or is not a table. */
gboolean tr_editor_get(const TrEditor *editor, const char *const *keys, const TrNode **node,
                       GError **error);

/* Makes the value at @keys equal to @value, or removes it when that is NULL. Members that are
 * equal already keep their bytes. After a failure the text must not be saved. */
gboolean tr_editor_put(TrEditor *editor, const char *const *keys, const TrNode *value,
                       GError **error);

/* Puts a comment line before and after the TOML section at @keys. */
gboolean tr_editor_enclose(TrEditor *editor, const char *const *keys, const char *before,
                           const char *after, GError **error);

/* The text as it is now, without a byte-order mark. */
const GString *tr_editor_text(const TrEditor *editor);
gboolean tr_editor_has_bom(const TrEditor *editor);
/* The text before any edit, with its byte-order mark; NULL while there was no edit. */
const GString *tr_editor_original(const TrEditor *editor);

/* The most bytes that a file of @client may have. */
gsize tr_editor_max_size(const TrClient *client);
