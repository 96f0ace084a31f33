#include "platform/launcher.h"

#include "base/error.h"
#include "config.h"
#include "platform/folders.h"
#include "platform/process.h"
#include "platform/system.h"

#include <string.h>

void
tr_launcher_free(TrLauncher *launcher)
{
    g_strfreev(launcher->argv);
    g_strfreev(launcher->env);
    g_free(launcher);
}

static gboolean
will_vanish(const TrLauncherFacts *facts)
{
    return strstr(facts->program, "/AppTranslocation/") != NULL ||
           (facts->read_only_volume && g_str_has_prefix(facts->program, "/Volumes/"));
}

TrLauncher *
tr_launcher_new_for(const TrLauncherFacts *facts, GError **error)
{
    if (will_vanish(facts))
        return tr_fail_null(error, TR_ERROR_REFUSED,
                            _("Trestle is running from %s, a place that will disappear. Drag "
                              "Trestle to the Applications folder and open it from there."),
                            facts->program);

    TrLauncher *launcher = g_new0(TrLauncher, 1);
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    launcher->env = tr_folder_moved_variables();

    if (facts->flatpak) {
        /* Without the option, a client's SIGTERM ends flatpak and leaves Trestle running. */
        g_strv_builder_add_many(argv, "/usr/bin/flatpak", "run", "--die-with-parent", TR_APP_ID,
                                NULL);
        /* Flatpak decides whether the sandbox gets a bus before Trestle can look for one. */
        g_autofree char *bus = tr_system_host_bus();
        if (bus != NULL)
            launcher->env = g_environ_setenv(launcher->env, "DBUS_SESSION_BUS_ADDRESS", bus, TRUE);
    } else {
        g_autofree char *contents = tr_system_app_contents(facts->program);
        /* An update moves a link such as bin/trestle, and removes the versioned folder behind it.
         * An app keeps its place. */
        gboolean by_link = contents == NULL && facts->invoked_by != NULL;
        g_strv_builder_add(argv, by_link ? facts->invoked_by : facts->program);
    }
    launcher->argv = g_strv_builder_end(argv);
    return launcher;
}

TrLauncher *
tr_launcher_new(GError **error)
{
    g_autofree char *program = tr_platform_own_path();
    g_autofree char *invoked_by = tr_platform_invoked_path();
    TrLauncherFacts facts = {
        .program = program,
        .read_only_volume = tr_system_is_on_read_only_volume(program),
        .flatpak = tr_os_in_flatpak(),
        .invoked_by = invoked_by,
    };
    return tr_launcher_new_for(&facts, error);
}

static gboolean
is_hidden_by_sandbox(const char *program)
{
    if (!tr_os_in_flatpak())
        return FALSE;
    g_autofree char *home = tr_folder_path(TR_FOLDER_HOME, "/", NULL);
    g_autofree char *exports = tr_folder_path(TR_FOLDER_DATA, "flatpak/", NULL);
    return !g_str_has_prefix(program, home) || g_str_has_prefix(program, exports);
}

gboolean
tr_launcher_program_exists(const char *program)
{
    g_autofree char *found = g_find_program_in_path(program);
    return found != NULL || is_hidden_by_sandbox(program);
}
