#include "platform/os.h"
#include "platform/system.h"

#include <unistd.h>

/* Runs between fork and exec. */
static void
leave_terminal(gpointer unused)
{
    setsid();
}

GSubprocess *
tr_system_spawn(GSubprocessLauncher *launcher, const char *const *argv, TrChildFlags flags,
                GError **error)
{
    if (flags & TR_CHILD_DETACHED)
        g_subprocess_launcher_set_child_setup(launcher, leave_terminal, NULL, NULL);
    return g_subprocess_launcher_spawnv(launcher, argv, error);
}

gboolean
tr_system_open_url(const char *url, GError **error)
{
    /* Flatpak's xdg-open asks the desktop portal, so it needs no permission. */
    const char *argv[] = {TR_OS_RUNNING == TR_OS_MACOS ? "/usr/bin/open" : "xdg-open", url, NULL};
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_unsetenv(launcher, "GIO_USE_VFS"); /* ours, and not for the browser */
    g_autoptr(GSubprocess) opener = tr_system_spawn(launcher, argv, TR_CHILD_DETACHED, error);
    return opener != NULL;
}
