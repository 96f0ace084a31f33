#include "platform/files.h"

#include "base/error.h"
#include "platform/system.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define MOST_LINKS 40
#define LOCK_RETRY_US 5000

struct TrFileLock {
    int fd;
};

static char *
resolve(const char *path, guint links_left)
{
    char *real = tr_system_real_path(path);
    if (real != NULL)
        return real;

    g_autofree char *parent = g_path_get_dirname(path);
    if (g_str_equal(parent, path))
        return g_strdup(path);
    g_autofree char *folder = resolve(parent, links_left);

    /* A link to a file that does not exist yet, as dotfile managers leave them. */
    g_autofree char *link = links_left > 0 ? g_file_read_link(path, NULL) : NULL;
    if (link != NULL) {
        g_autofree char *next =
            g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
        return resolve(next, links_left - 1);
    }
    g_autofree char *name = g_path_get_basename(path);
    return g_canonicalize_filename(name, folder);
}

char *
tr_file_resolve(const char *path)
{
    return resolve(path, MOST_LINKS);
}

static gboolean
make_private_folder(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return TRUE;
    g_autofree char *parent = g_path_get_dirname(path);
    if (!g_str_equal(parent, path) && !make_private_folder(parent, error))
        return FALSE;
    /* Another process may have made it meanwhile. */
    g_autoptr(GError) cause = NULL;
    if (tr_system_make_private_folder(path, &cause) || g_file_test(path, G_FILE_TEST_IS_DIR))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

static gboolean
make_parent(const char *path, TrFileAccess access, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (access == TR_FILE_PRIVATE)
        return make_private_folder(folder, error);
    return g_mkdir_with_parents(folder, 0777) == 0 || tr_system_fail_errno(error);
}

/* A rename would replace a device, a loop of links or a write-protected file without a word. */
static gboolean
check_replaceable(const char *target, GError **error)
{
    GStatBuf status;
    if (g_stat(target, &status) != 0)
        return errno == ENOENT || tr_system_fail_errno(error);
    if (!S_ISREG(status.st_mode))
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    else if ((status.st_mode & 0222) == 0)
        errno = EACCES;
    else
        return TRUE;
    return tr_system_fail_errno(error);
}

static gboolean
replace(const char *path, const char *draft_suffix, const char *data, gssize size,
        TrFileAccess access, TrFileCheck *last_check, gpointer check_data, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *target = tr_file_resolve(path);
    g_autofree char *draft = g_strconcat(target, draft_suffix, NULL);
    gsize length = size < 0 ? strlen(data) : (gsize)size;

    g_unlink(draft);
    if (check_replaceable(target, &cause) && make_parent(target, access, &cause) &&
        tr_system_write_draft(draft, target, data, length, access, &cause) &&
        (last_check == NULL || last_check(check_data, error)) &&
        tr_system_rename(draft, target, &cause))
        return TRUE;

    g_unlink(draft);
    if (cause == NULL)
        return FALSE;
    return tr_fail(error, TR_ERROR_FAILED,
                   /* TRANSLATORS: a path, then the system's reason. */
                   _("Cannot write %s: %s. Nothing was changed. Check that the file and its folder "
                     "are not read-only, and that the disk has room."),
                   path, cause->message);
}

gboolean
tr_file_replace(const char *path, const char *data, gssize size, TrFileAccess access,
                GError **error)
{
    g_autofree char *suffix = g_strdup_printf(".%08x.tmp", g_random_int());
    return replace(path, suffix, data, size, access, NULL, NULL, error);
}

gboolean
tr_file_replace_locked(const char *path, const char *data, gssize size, TrFileAccess access,
                       TrFileCheck *last_check, gpointer check_data, GError **error)
{
    return replace(path, TR_FILE_DRAFT_SUFFIX, data, size, access, last_check, check_data, error);
}

TrFileLock *
tr_file_lock(const char *path, guint wait_ms, GError **error)
{
    g_autoptr(GError) cause = NULL;
    gint64 deadline = g_get_monotonic_time() + wait_ms * G_TIME_SPAN_MILLISECOND;

    make_parent(path, TR_FILE_PRIVATE, &cause);
    while (cause == NULL) {
        int fd = tr_system_try_lock(path, &cause);
        if (fd >= 0)
            return g_memdup2(&(TrFileLock){fd}, sizeof(TrFileLock));
        if (cause == NULL && g_get_monotonic_time() >= deadline)
            return tr_fail_null(error, TR_ERROR_CONFLICT,
                                _("Another Trestle holds the lock %s. Try again when it is done."),
                                path);
        g_usleep(LOCK_RETRY_US);
    }
    return tr_fail_null(error, TR_ERROR_FAILED,
                        /* TRANSLATORS: a path, then the system's reason. */
                        _("Cannot lock %s: %s. Check who may write there."), path, cause->message);
}

void
tr_file_unlock(TrFileLock *lock)
{
    g_close(lock->fd, NULL);
    g_free(lock);
}
