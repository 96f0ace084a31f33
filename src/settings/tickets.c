#include "settings/tickets.h"

#include "base/clock.h"
#include "base/secret.h"
#include "platform/files.h"
#include "platform/folders.h"

#include <glib/gstdio.h>

static char *
folder_path(void)
{
    return tr_folder_path(TR_FOLDER_TRESTLE_STATE, "settings-tickets", NULL);
}

static char *
ticket_path(const char *ticket)
{
    g_autofree char *folder = folder_path();
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, ticket, -1);
    return g_build_filename(folder, name, NULL);
}

/* The file holds the time when it was made. All processes share the monotonic clock. */
static gboolean
is_fresh(const char *path)
{
    g_autofree char *made = NULL;
    return g_file_get_contents(path, &made, NULL, NULL) &&
           tr_clock_now() - g_ascii_strtoll(made, NULL, 10) <
               TR_TICKET_MINUTES * G_TIME_SPAN_MINUTE;
}

char *
tr_ticket_new(GError **error)
{
    g_autofree char *ticket = tr_secret_new_token(16);
    g_autofree char *path = ticket_path(ticket);
    g_autofree char *made = g_strdup_printf("%" G_GINT64_FORMAT, tr_clock_now());
    return tr_file_replace(path, made, -1, TR_FILE_PRIVATE, error) ? g_steal_pointer(&ticket)
                                                                   : NULL;
}

gboolean
tr_ticket_spend(const char *ticket)
{
    g_autofree char *path = ticket != NULL ? ticket_path(ticket) : NULL;
    return path != NULL && is_fresh(path) && g_unlink(path) == 0;
}

guint
tr_tickets_sweep(gboolean all)
{
    g_autofree char *folder = folder_path();
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    guint left = 0;
    for (const char *name = NULL; dir != NULL && (name = g_dir_read_name(dir)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!all && is_fresh(path))
            left++;
        else
            g_unlink(path);
    }
    return left;
}
