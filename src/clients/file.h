/* Clients' files on disk. */
#pragma once

#include "clients/edit/editor.h"
#include "platform/files.h"

/* Returns (transfer full) the file at @path, parsed. A missing one counts as empty. @focus is that
 * of tr_editor_new(), or NULL for the client's table of servers. */
TrEditor *tr_client_file_open(const TrClient *client, const char *path, const char *const *focus,
                              GError **error);

/* The keys that lead to an entry, ending in NULL. */
typedef struct {
    const char *keys[4];
} TrEntryPlace;

/* Sets @place to where the entry @name is or belongs, and @entry to it or to NULL. */
gboolean tr_client_file_find(const TrClient *client, const TrEditor *editor, const char *name,
                             TrEntryPlace *place, const TrNode **entry, GError **error);

/* Replaces @path with the text of @editor, unless the file has changed since it was opened. Sets
 * @backup to (transfer full) the path of a private copy, when there was anything to copy. */
gboolean tr_client_file_save(const TrEditor *editor, const char *path, TrFileAccess access,
                             char **backup, GError **error);
