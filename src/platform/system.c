#include "platform/system.h"

#include "base/error.h"
#include "platform/process.h"

#include <errno.h>
#include <unistd.h>

char *
tr_system_app_contents(const char *program)
{
    g_autofree char *folder = g_path_get_dirname(program);
    return g_str_has_suffix(folder, ".app/Contents/MacOS") ? g_path_get_dirname(folder) : NULL;
}

char *
tr_system_beside_program(const char *relative)
{
    g_autofree char *program = tr_platform_own_path();
    g_autofree char *folder = g_path_get_dirname(program);
    return g_canonicalize_filename(relative, folder);
}

gboolean
tr_system_write_all(int fd, const char *data, gsize size)
{
    while (size > 0) {
        gssize written = write(fd, data, (guint)MIN(size, G_MAXINT));
        if (written >= 0) {
            data += written;
            size -= written;
        } else if (errno == EAGAIN) { /* the parent handed over a non-blocking pipe */
            g_poll(&(GPollFD){.fd = fd, .events = G_IO_OUT}, 1, -1);
        } else if (errno != EINTR) {
            return FALSE;
        }
    }
    return TRUE;
}

gboolean
tr_system_fail_errno(GError **error)
{
    const char *reason = g_strerror(errno);
    return tr_fail(error, TR_ERROR_FAILED, "%s", reason);
}
