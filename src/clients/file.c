#include "clients/file.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <string.h>

#define LOCK_WAIT_MS 20000

/* Returns (transfer full) the file's bytes; none for a missing file. */
static GString *
read_file(const char *path, gsize max_size, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0 && errno == ENOENT)
        return g_string_new(NULL);
    /* Reading a pipe or a device might never end. */
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (!S_ISREG(status.st_mode))
            return tr_fail_null(error, TR_ERROR_INVALID,
                                _("%s is not a regular file. Move it away, or name another file "
                                  "with --file."),
                                path);
        if ((guint64)status.st_size > max_size)
            return tr_fail_null(error, TR_ERROR_LIMIT,
                                _("%s is larger than the %u MiB that Trestle edits. Add the entry "
                                  "by hand; `trestle config` prints it."),
                                path, (guint)(max_size >> 20));
    }

    g_autoptr(GError) cause = NULL;
    char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, &cause))
        /* TRANSLATORS: the system's message, which names the file. */
        return tr_fail_null(error, TR_ERROR_INVALID, _("%s. Check who may read that file."),
                            cause->message);
    /* Takes the bytes without a copy, as g_string_new_take() does in newer GLib. */
    GString *text = g_string_new(NULL);
    g_free(text->str);
    *text = (GString){bytes, size, size + 1};
    return text;
}

TrEditor *
tr_client_file_open(const TrClient *client, const char *path, const char *const *focus,
                    GError **error)
{
    const char *const servers[] = {client->servers_key, NULL};
    GString *text = read_file(path, tr_editor_max_size(client), error);
    return text ? tr_editor_new(client, focus ? focus : servers, path, text, error) : NULL;
}

gboolean
tr_client_file_find(const TrClient *client, const TrEditor *editor, const char *name,
                    TrEntryPlace *place, const TrNode **entry, GError **error)
{
    *place = (TrEntryPlace){{client->servers_key, client->nested_key, name}};
    if (client->nested_key != NULL && tr_editor_get(editor, place->keys, entry, NULL) &&
        *entry != NULL)
        return TRUE;
    *place = (TrEntryPlace){{client->servers_key, name}};
    return tr_editor_get(editor, place->keys, entry, error);
}

typedef struct {
    const char *path;
    const GString *original;
} Expected;

/* Clients take no lock, so this is asked at the last moment before the rename. */
static gboolean
is_unchanged(gpointer data, GError **error)
{
    const Expected *expected = data;
    g_autoptr(GString) now = read_file(expected->path, expected->original->len, NULL);
    if (now != NULL && g_string_equal(now, expected->original))
        return TRUE;
    return tr_fail(error, TR_ERROR_CONFLICT,
                   _("Another program changed %s just now, so it was left as it is. Try again, if "
                     "need be after you quit the client."),
                   expected->path);
}

/* Beside the file, a copy could be committed with the secrets in it. */
static char *
backup_path(const char *path)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *name = g_strdup_printf("%.8s-%s", hash, base);
    return tr_folder_path(TR_FOLDER_TRESTLE_STATE, "backups", name, NULL);
}

gboolean
tr_client_file_save(const TrEditor *editor, const char *path, TrFileAccess access, char **backup,
                    GError **error)
{
    const GString *text = tr_editor_text(editor);
    g_autoptr(GString) with_bom = NULL;
    if (tr_editor_has_bom(editor)) {
        with_bom = g_string_append(g_string_new(TR_BOM), text->str);
        text = with_bom;
    }
    const GString *original = tr_editor_original(editor);
    Expected expected = {path, original != NULL ? original : text};

    g_autofree char *lock_path = tr_folder_path(TR_FOLDER_TRESTLE_STATE, "clients.lock", NULL);
    g_autoptr(TrFileLock) lock = tr_file_lock(lock_path, LOCK_WAIT_MS, error);
    if (lock == NULL)
        return FALSE;
    g_autofree char *copy = original != NULL && original->len > 0 ? backup_path(path) : NULL;
    if (copy != NULL && !tr_file_replace_locked(copy, original->str, (gssize)original->len,
                                                TR_FILE_PRIVATE, NULL, NULL, error))
        return FALSE;
    if (!tr_file_replace_locked(path, text->str, (gssize)text->len, access, is_unchanged, &expected,
                                error))
        return FALSE;
    if (backup != NULL)
        *backup = g_steal_pointer(&copy);
    return TRUE;
}
