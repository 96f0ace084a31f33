#include "platform/os.h"
#include "platform/system.h"

#include <signal.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

/* Runs between fork and exec. */
static void
set_up_child(gpointer data)
{
    TrChildFlags flags = GPOINTER_TO_UINT(data);
    if (flags & TR_CHILD_DETACHED)
        setsid();
#ifdef __linux__
    if (flags & TR_CHILD_END_WITH_PARENT)
        prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
}

GSubprocess *
tr_system_spawn(GSubprocessLauncher *launcher, const char *const *argv, TrChildFlags flags,
                GError **error)
{
    g_subprocess_launcher_set_child_setup(launcher, set_up_child, GUINT_TO_POINTER(flags), NULL);
    return g_subprocess_launcher_spawnv(launcher, argv, error);
}

void
tr_child_stop(GSubprocess *child)
{
    g_subprocess_send_signal(child, SIGTERM);
}

gboolean
tr_system_open_url(const char *url, GError **error)
{
    /* Flatpak's xdg-open asks the desktop portal, so it needs no permission. */
    const char *argv[] = {TR_OS_RUNNING == TR_OS_MACOS ? "/usr/bin/open" : "xdg-open", url, NULL};
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_autoptr(GSubprocess) opener = tr_system_spawn(launcher, argv, TR_CHILD_DETACHED, error);
    return opener != NULL;
}
