/* How a client starts this installation of Trestle. */
#pragma once

#include <glib.h>

typedef struct {
    /* An absolute program that survives an update, then any arguments that come before Trestle's
     * own: {"/usr/bin/trestle"} or {"/usr/bin/flatpak", "run", "--die-with-parent", ID}. */
    GStrv argv;
    /* "NAME=VALUE" for the entry's environment, often none. Clients strip what the Flatpak needs
     * for the keychain, and the XDG variables of a person who moved those folders. */
    GStrv env;
} TrLauncher;

void tr_launcher_free(TrLauncher *launcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrLauncher, tr_launcher_free)

/* Returns (transfer full) the launcher of the running program. Fails with TR_ERROR_REFUSED when
 * its path will vanish: on a mounted disk image, or translocated by macOS. */
TrLauncher *tr_launcher_new(GError **error);

/* What that depends on, so that each kind of installation can be tested on any system. */
typedef struct {
    const char *program;
    gboolean read_only_volume;
    gboolean flatpak;
    const char *invoked_by; /* the path that the person used, or NULL */
} TrLauncherFacts;
TrLauncher *tr_launcher_new_for(const TrLauncherFacts *facts, GError **error);

/* Whether @program, the command in a client's entry, exists and can be run. Inside Flatpak the
 * host's system folders cannot be seen, so a program in one counts as present. */
gboolean tr_launcher_program_exists(const char *program);
