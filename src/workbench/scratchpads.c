#include "workbench/scratchpads.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "base/secret.h"

typedef struct {
    char *id, *session_id, *database;
    guint revision;
    GStrv cells;
} Scratchpad;

struct TrScratchpads {
    GMutex lock; /* taken before that of the sessions */
    TrSessions *sessions;
    GPtrArray *all; /* oldest first */
};

static void
scratchpad_free(Scratchpad *scratchpad)
{
    g_free(scratchpad->id);
    g_free(scratchpad->session_id);
    g_free(scratchpad->database);
    g_strfreev(scratchpad->cells);
    g_free(scratchpad);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratchpad, scratchpad_free)

TrScratchpads *
tr_scratchpads_new(TrSessions *sessions)
{
    TrScratchpads *scratchpads = g_new0(TrScratchpads, 1);
    g_mutex_init(&scratchpads->lock);
    scratchpads->sessions = sessions;
    scratchpads->all = g_ptr_array_new_with_free_func((GDestroyNotify)scratchpad_free);
    return scratchpads;
}

void
tr_scratchpads_free(TrScratchpads *scratchpads)
{
    g_ptr_array_unref(scratchpads->all);
    g_mutex_clear(&scratchpads->lock);
    g_free(scratchpads);
}

gboolean
tr_scratchpads_is_empty(TrScratchpads *scratchpads)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scratchpads->lock);
    return scratchpads->all->len == 0;
}

/* Leaves the object open. */
static void
write_header(const Scratchpad *scratchpad, GString *out)
{
    tr_json_begin_object(out, NULL);
    tr_json_string(out, "id", scratchpad->id);
    tr_json_string(out, "sessionId", scratchpad->session_id);
    tr_json_int(out, "revision", scratchpad->revision);
}

static void
write_scratchpad(const Scratchpad *scratchpad, const Scratchpad *dropped, GString *out)
{
    write_header(scratchpad, out);
    tr_json_begin_object(out, "document");
    tr_json_int(out, "version", 1);
    tr_json_begin_object(out, "metadata");
    tr_json_string(out, "connectionId", scratchpad->session_id);
    tr_json_string(out, "database", scratchpad->database);
    tr_json_end_object(out);
    tr_json_begin_array(out, "cells");
    for (char **cell = scratchpad->cells; *cell != NULL; cell++) {
        tr_json_begin_object(out, NULL);
        tr_json_string(out, "kind", "code");
        tr_json_string(out, "language", "plpgsql");
        tr_json_string(out, "source", *cell);
        tr_json_end_object(out);
    }
    tr_json_end_array(out);
    tr_json_end_object(out);
    if (dropped != NULL)
        tr_json_string(out, "droppedScratchpadId", dropped->id);
    tr_json_end_object(out);
}

static Scratchpad *
steal_oldest_orphan(TrScratchpads *scratchpads, GError **error)
{
    for (guint i = 0; i < scratchpads->all->len; i++) {
        const Scratchpad *scratchpad = scratchpads->all->pdata[i];
        g_autofree char *database =
            tr_sessions_get_database(scratchpads->sessions, scratchpad->session_id, NULL);
        if (database == NULL)
            return g_ptr_array_steal_index(scratchpads->all, i);
    }
    return tr_fail_null(error, TR_ERROR_LIMIT,
                        _("Open sessions have %d scratchpads, which is the limit. Edit one by "
                          "giving its scratchpadId, or close a session to make room."),
                        TR_SCRATCHPADS_MAX);
}

gboolean
tr_scratchpads_create(TrScratchpads *scratchpads, const char *session_id, const char *const *cells,
                      GString *out, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scratchpads->lock);
    g_autofree char *database = tr_sessions_get_database(scratchpads->sessions, session_id, error);
    if (database == NULL)
        return FALSE;
    g_autoptr(Scratchpad) dropped = NULL;
    if (scratchpads->all->len >= TR_SCRATCHPADS_MAX) {
        dropped = steal_oldest_orphan(scratchpads, error);
        if (dropped == NULL)
            return FALSE;
    }
    Scratchpad *scratchpad = g_new(Scratchpad, 1);
    *scratchpad = (Scratchpad){
        .id = tr_secret_new_uuid(),
        .session_id = g_strdup(session_id),
        .database = g_steal_pointer(&database),
        .revision = 1,
        .cells = g_strdupv((char **)cells),
    };
    g_ptr_array_add(scratchpads->all, scratchpad);
    write_scratchpad(scratchpad, dropped, out);
    return TRUE;
}

static Scratchpad *
find(TrScratchpads *scratchpads, const char *id, GError **error)
{
    for (guint i = 0; i < scratchpads->all->len; i++) {
        Scratchpad *scratchpad = scratchpads->all->pdata[i];
        if (g_str_equal(scratchpad->id, id))
            return scratchpad;
    }
    return tr_fail_null(error, TR_ERROR_NOT_FOUND,
                        _("Unknown scratchpad. workbench_context lists the scratchpads, and "
                          "scratchpad_put without a scratchpadId makes a new one."));
}

static Scratchpad *
find_revision(TrScratchpads *scratchpads, const char *id, gint64 revision, GError **error)
{
    Scratchpad *scratchpad = find(scratchpads, id, error);
    if (scratchpad != NULL && scratchpad->revision != revision)
        return tr_fail_null(error, TR_ERROR_CONFLICT,
                            _("The revision is missing or stale: the scratchpad is at revision %u. "
                              "Look at it with scratchpad_read, then give that revision."),
                            scratchpad->revision);
    return scratchpad;
}

gboolean
tr_scratchpads_edit(TrScratchpads *scratchpads, const char *id, gint64 revision,
                    const char *session_id, const char *const *cells, GString *out, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scratchpads->lock);
    g_autofree char *database = tr_sessions_get_database(scratchpads->sessions, session_id, error);
    Scratchpad *scratchpad =
        database != NULL ? find_revision(scratchpads, id, revision, error) : NULL;
    if (scratchpad == NULL)
        return FALSE;
    if (!g_str_equal(scratchpad->session_id, session_id))
        return tr_fail(error, TR_ERROR_CONFLICT,
                       _("The scratchpad belongs to another session, %s. Leave out scratchpadId to "
                         "make a new one for this session."),
                       scratchpad->session_id);
    g_strfreev(scratchpad->cells);
    scratchpad->cells = g_strdupv((char **)cells);
    scratchpad->revision++;
    write_scratchpad(scratchpad, NULL, out);
    return TRUE;
}

gboolean
tr_scratchpads_read(TrScratchpads *scratchpads, const char *id, GString *out, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scratchpads->lock);
    const Scratchpad *scratchpad = find(scratchpads, id, error);
    if (scratchpad != NULL)
        write_scratchpad(scratchpad, NULL, out);
    return scratchpad != NULL;
}

char *
tr_scratchpads_get_cell(TrScratchpads *scratchpads, const char *id, gint64 revision, gint64 index,
                        char **session_id, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scratchpads->lock);
    const Scratchpad *scratchpad = find_revision(scratchpads, id, revision, error);
    if (scratchpad == NULL)
        return NULL;
    guint count = g_strv_length(scratchpad->cells);
    if (index >= count)
        return tr_fail_null(error, TR_ERROR_NOT_FOUND,
                            _("There is no such cell: cellIndex must be from 0 to %u."), count - 1);
    *session_id = g_strdup(scratchpad->session_id);
    return g_strdup(scratchpad->cells[index]);
}

void
tr_scratchpads_list(TrScratchpads *scratchpads, GString *out)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scratchpads->lock);
    for (guint i = 0; i < scratchpads->all->len; i++) {
        write_header(scratchpads->all->pdata[i], out);
        tr_json_end_object(out);
    }
}
