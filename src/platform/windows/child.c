#include "platform/system.h"
#include "platform/windows/win32.h"

#include <shellapi.h>

/* Only this process holds the job, so Windows ends its members when this process ends. */
static gpointer
create_job(gpointer unused)
{
    HANDLE job = CreateJobObjectW(NULL, NULL);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    };
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

static void
end_with_parent(GSubprocess *child)
{
    static GOnce job = G_ONCE_INIT;
    const char *id = g_subprocess_get_identifier(child);
    if (id == NULL) /* it has ended already */
        return;
    HANDLE process = OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE,
                                 (DWORD)g_ascii_strtoull(id, NULL, 10));
    if (process != NULL) {
        AssignProcessToJobObject(g_once(&job, create_job, NULL), process);
        CloseHandle(process);
    }
}

/* A child shares this process's console, so it opens no window. */
GSubprocess *
tr_system_spawn(GSubprocessLauncher *launcher, const char *const *argv, TrChildFlags flags,
                GError **error)
{
    if (flags & TR_CHILD_DETACHED)
        g_subprocess_launcher_setenv(launcher, TR_WIN32_DETACH_VARIABLE, "1", TRUE);
    GSubprocess *child = g_subprocess_launcher_spawnv(launcher, argv, error);
    if (child != NULL && (flags & TR_CHILD_END_WITH_PARENT))
        end_with_parent(child);
    return child;
}

void
tr_child_stop(GSubprocess *child)
{
    g_subprocess_force_exit(child);
}

gboolean
tr_system_open_url(const char *url, GError **error)
{
    g_autofree wchar_t *wide = tr_win32_wide(url);
    SHELLEXECUTEINFOW request = {
        .cbSize = sizeof request,
        .fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
        .lpFile = wide,
        .nShow = SW_SHOWNORMAL,
    };
    return ShellExecuteExW(&request) || tr_win32_fail(error);
}
