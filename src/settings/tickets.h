/* The one-time secrets in the page's address. An address can be seen in a process list and in the
 * browser's history, so the page trades its ticket for the real secret at once.
 *
 * A ticket is a file in a private folder. So a second `trestle settings` can make one for the
 * first, only this user can, and deleting the file spends it exactly once. */
#pragma once

#include <glib.h>

#define TR_TICKET_MINUTES 5

/* Returns (transfer full) a new ticket. */
char *tr_ticket_new(GError **error);
/* @ticket may be NULL. */
gboolean tr_ticket_spend(const char *ticket);

/* Deletes the tickets that are too old, or with @all every one. Returns how many are left. */
guint tr_tickets_sweep(gboolean all);
