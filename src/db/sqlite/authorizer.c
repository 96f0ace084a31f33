#include "db/sqlite/authorizer.h"

#include <sqlite3.h>

#include "base/error.h"

/* The first loads a library; the second takes and gives addresses in this process. */
static const char *const unsafe_functions[] = {"load_extension", "fts3_tokenizer", NULL};

/* A query reaches a pragma as a table, such as pragma_table_info('item'). With no argument most
 * only report. These act. */
static const char *const acting_pragmas[] = {"optimize", "wal_checkpoint", "incremental_vacuum",
                                             "shrink_memory", NULL};

/* An argument to any other pragma is a new value for a setting. */
static const char *const pragmas_with_subject[] = {
    "table_info",  "table_xinfo",      "table_list",        "index_list",      "index_info",
    "index_xinfo", "foreign_key_list", "foreign_key_check", "integrity_check", "quick_check",
    NULL};

static gboolean
is_listed(const char *const *list, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_strv_contains(list, lower);
}

static int
deny(GError **refusal, const char *name, const char *view)
{
    if (*refusal != NULL)
        return SQLITE_DENY;
    if (view != NULL)
        g_set_error(refusal, TR_ERROR, TR_ERROR_REFUSED,
                    _("Refused: the view %s uses %s, which does more than read. Query the view's "
                      "tables instead."),
                    view, name);
    else
        g_set_error(refusal, TR_ERROR, TR_ERROR_REFUSED,
                    _("Refused: %s does more than read. Leave it out of the query."), name);
    return SQLITE_DENY;
}

int
tr_sqlite_authorize(void *data, int action, const char *first, const char *second,
                    const char *database, const char *view)
{
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        return is_listed(unsafe_functions, second) ? deny(data, second, view) : SQLITE_OK;
    case SQLITE_PRAGMA:
        if (second != NULL ? is_listed(pragmas_with_subject, first)
                           : !is_listed(acting_pragmas, first))
            return SQLITE_OK;
        return deny(data, first, view);
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
        /* Opening a virtual table, even json_each, compiles writes that never run. They cannot:
         * the file is open read-only. */
        return g_strcmp0(database, "main") == 0 ? SQLITE_OK : deny(data, first, view);
    default:
        return deny(data, first != NULL ? first : "?", view);
    }
}
