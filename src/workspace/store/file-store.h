/* The app's SQLite file, shared with the running app.
 *
 * Each call opens the file, works in one transaction and closes it. So no lock or handle is held
 * between calls, and a file that the app has migrated, or a person has replaced, is simply read. */
#pragma once

#include "workspace/store/store.h"

typedef enum {
    TR_STORE_READ,
    TR_STORE_WRITE, /* takes the write lock at once, so that nothing changes after a check */
} TrStoreAccess;

/* Returns (transfer full) the store of the user with the id @user; if that is NULL or blank, of
 * the app's built-in user or the only one. Closing it rolls back. */
TrStore *tr_file_store_open(const char *path, const char *user, TrStoreAccess access,
                            GCancellable *cancel, GError **error);
gboolean tr_file_store_commit(TrStore *store, GError **error);

const char *tr_file_store_get_email(TrStore *store);

/* Whether the file has that column. Queries read a column that an old file lacks as NULL. */
gboolean tr_file_store_has(TrStore *store, const char *table, const char *column);

/* Runs a statement that was put together to suit the file's layout, with @values as $1 and on.
 * exact($1) is the number that the text spells, to the last bit. */
gboolean tr_file_store_execute(TrStore *store, const char *sql, TrCells values, GError **error);

/* Makes a new file from a script. */
gboolean tr_file_store_create(const char *path, const char *script, GError **error);

/* Returns (transfer full) a text that changes when the file does, without opening it. File times
 * are coarse, so two quick writes can leave one stamp. */
char *tr_file_store_stamp(const char *path);
