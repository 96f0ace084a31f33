/* Text for a person to paste. Each function fails with TR_ERROR_REFUSED for a value that cannot
 * be written for the client or shell. Unless @notes is NULL, it appends sentences that the person
 * should read, such as which variables will not arrive; free them with g_free. */
#pragma once

#include "clients/client.h"
#include "clients/launch.h"
#include "clients/shell.h"

/* Returns (transfer full) a whole file in the client's format with only our entry in it. */
char *tr_paste_entry(const TrClient *client, const TrLaunch *launch, GPtrArray *notes,
                     GError **error);

/* Returns (transfer full) the client's own add command, without a line end. Fails with
 * TR_ERROR_USAGE when the client's add_command is NULL. */
char *tr_paste_command(const TrClient *client, const TrLaunch *launch, TrShell shell,
                       GPtrArray *notes, GError **error);

/* Returns (transfer full) one line for each field of the form of a client with has_dialog. */
char *tr_paste_dialog(const TrClient *client, const TrLaunch *launch, GError **error);
