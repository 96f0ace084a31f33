#include "db/mysql/killer.h"

/* A kill that arrives before its statement does nothing, so it is sent again at this pace. */
#define REPEAT_US (200 * 1000)
#define MOST_KILLS 10
#define WAIT_SECONDS 2

struct TrMysqlKiller {
    TrConnection *connection;
    char *password;
    char *statement;
    gint gave_up; /* atomic */

    GMutex lock;
    GCond ended;
    GThread *thread; /* NULL when no kill is under way */
    gboolean has_ended;
};

TrMysqlKiller *
tr_mysql_killer_new(const TrConnection *connection, const char *password, unsigned long thread_id)
{
    TrMysqlKiller *killer = g_new0(TrMysqlKiller, 1);
    killer->connection = tr_connection_ref(connection);
    killer->password = g_strdup(password);
    killer->statement = g_strdup_printf("KILL QUERY %lu", thread_id);
    g_mutex_init(&killer->lock);
    g_cond_init(&killer->ended);
    return killer;
}

void
tr_mysql_killer_free(TrMysqlKiller *killer)
{
    tr_connection_unref(killer->connection);
    g_free(killer->password);
    g_free(killer->statement);
    g_mutex_clear(&killer->lock);
    g_cond_clear(&killer->ended);
    g_free(killer);
}

static gboolean
wait_for_end(TrMysqlKiller *killer)
{
    gint64 until = g_get_monotonic_time() + REPEAT_US;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&killer->lock);
    while (!killer->has_ended && g_cond_wait_until(&killer->ended, &killer->lock, until))
        continue;
    return killer->has_ended;
}

static gpointer
kill_statement(gpointer data)
{
    TrMysqlKiller *killer = data;
    g_autoptr(MYSQL) mysql =
        tr_mysql_connect(killer->connection, killer->password, WAIT_SECONDS, NULL, NULL);
    for (int i = 0; mysql != NULL && i < MOST_KILLS; i++) {
        if (mysql_query(mysql, killer->statement) != 0)
            break;
        if (wait_for_end(killer))
            return NULL;
    }
    g_atomic_int_set(&killer->gave_up, TRUE);
    return NULL;
}

void
tr_mysql_killer_start(TrMysqlKiller *killer)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&killer->lock);
    if (killer->thread != NULL)
        return;
    killer->has_ended = FALSE;
    killer->thread = g_thread_new("mysql-kill", kill_statement, killer);
}

gboolean
tr_mysql_killer_gave_up(TrMysqlKiller *killer)
{
    return g_atomic_int_get(&killer->gave_up);
}

void
tr_mysql_killer_finish(TrMysqlKiller *killer)
{
    g_mutex_lock(&killer->lock);
    GThread *thread = killer->thread;
    killer->has_ended = TRUE;
    g_cond_signal(&killer->ended);
    g_mutex_unlock(&killer->lock);
    if (thread == NULL)
        return;

    g_thread_join(thread);
    g_atomic_int_set(&killer->gave_up, FALSE);
    g_mutex_lock(&killer->lock);
    killer->thread = NULL;
    g_mutex_unlock(&killer->lock);
}
