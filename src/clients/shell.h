/* Command lines for a person to paste. */
#pragma once

#include "platform/os.h"

#include <glib.h>

typedef enum {
    TR_SHELL_SH,
    TR_SHELL_FISH,
    TR_SHELL_POWERSHELL,
    TR_SHELL_CMD,
} TrShell;

/* What a terminal on this system most likely runs. */
#define TR_SHELL_USUAL (TR_OS_RUNNING == TR_OS_WINDOWS ? TR_SHELL_POWERSHELL : TR_SHELL_SH)

/* Reads "sh", "fish", "powershell" or "cmd", and also "bash", "zsh" and "pwsh", in any letter
 * case. Fails with TR_ERROR_USAGE. */
gboolean tr_shell_parse(const char *name, TrShell *shell, GError **error);

/* Returns (transfer full) a line that makes @shell run exactly @argv. Fails with TR_ERROR_REFUSED
 * for a word that some version of that shell would change. */
char *tr_shell_join(TrShell shell, const char *const *argv, GError **error);
