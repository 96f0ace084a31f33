#include "transport/client-table.h"

#include "base/clock.h"

#define IDLE_LIMIT (TR_HTTP_CLIENT_IDLE_MINUTES * G_TIME_SPAN_MINUTE)
#define SWEEP_INTERVAL G_TIME_SPAN_MINUTE

typedef struct {
    char *key; /* NULL once the client has ended */
    TrRuntime *runtime;
    guint holders;
    gboolean sweeping;
    gint64 idle_since;
} Client;

struct TrClientTable {
    const TrServer *server;
    GThread *sweeper;
    GMutex lock; /* guards the rest */
    GCond stop;
    gboolean stopping;
    GPtrArray *clients;
};

/* May block, so never under the lock. */
static void
free_client(gpointer data)
{
    Client *client = data;
    tr_runtime_free(client->runtime);
    g_free(client->key);
    g_free(client);
}

static gboolean
is_idle(const Client *client)
{
    return client->holders == 0 && !client->sweeping;
}

static gboolean
has_expired(const Client *client, gint64 now)
{
    return client->holders == 0 && now - client->idle_since >= IDLE_LIMIT;
}

/* Unlocks the table, and frees the clients that have ended or expired. */
static void
unlock_and_tidy(TrClientTable *table)
{
    GSList *dropped = NULL;
    gint64 now = tr_clock_now();
    for (guint i = table->clients->len; i-- > 0;) {
        const Client *client = table->clients->pdata[i];
        if (is_idle(client) && (client->key == NULL || has_expired(client, now)))
            dropped = g_slist_prepend(dropped, g_ptr_array_steal_index(table->clients, i));
    }
    g_mutex_unlock(&table->lock);
    g_slist_free_full(dropped, free_client);
}

/* Lets each toolset expire what has been idle. That is no request, so it keeps no client alive. */
static void
sweep_clients(TrClientTable *table)
{
    g_mutex_lock(&table->lock);
    g_autoptr(GPtrArray) clients = g_ptr_array_copy(table->clients, NULL, NULL);
    for (guint i = 0; i < clients->len; i++)
        ((Client *)clients->pdata[i])->sweeping = TRUE;
    g_mutex_unlock(&table->lock);

    for (guint i = 0; i < clients->len; i++)
        tr_runtime_sweep(((Client *)clients->pdata[i])->runtime);

    g_mutex_lock(&table->lock);
    for (guint i = 0; i < clients->len; i++)
        ((Client *)clients->pdata[i])->sweeping = FALSE;
    unlock_and_tidy(table);
}

static gboolean
wait_a_second(TrClientTable *table)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&table->lock);
    if (!table->stopping)
        g_cond_wait_until(&table->stop, &table->lock, g_get_monotonic_time() + G_TIME_SPAN_SECOND);
    return !table->stopping;
}

static gpointer
run_sweeper(gpointer table)
{
    for (gint64 last = tr_clock_now(); wait_a_second(table);) {
        if (tr_clock_now() - last >= SWEEP_INTERVAL) {
            last = tr_clock_now();
            sweep_clients(table);
        }
    }
    return NULL;
}

TrClientTable *
tr_client_table_new(const TrServer *server)
{
    TrClientTable *table = g_new0(TrClientTable, 1);
    table->server = server;
    g_mutex_init(&table->lock);
    g_cond_init(&table->stop);
    table->clients = g_ptr_array_new();
    table->sweeper = g_thread_new("sweeper", run_sweeper, table);
    return table;
}

void
tr_client_table_free(TrClientTable *table)
{
    g_mutex_lock(&table->lock);
    table->stopping = TRUE;
    g_cond_signal(&table->stop);
    g_mutex_unlock(&table->lock);
    g_thread_join(table->sweeper);

    g_ptr_array_set_free_func(table->clients, free_client);
    g_ptr_array_unref(table->clients);
    g_cond_clear(&table->stop);
    g_mutex_clear(&table->lock);
    g_free(table);
}

/* The official clients send no DELETE when they close, so a full table ends the longest-idle
 * client that would lose nothing. */
static gboolean
make_room(TrClientTable *table)
{
    guint live = 0;
    Client *oldest = NULL;
    for (guint i = 0; i < table->clients->len; i++) {
        Client *client = table->clients->pdata[i];
        live += client->key != NULL;
        if (client->key != NULL && is_idle(client) && tr_runtime_is_empty(client->runtime) &&
            (oldest == NULL || client->idle_since < oldest->idle_since))
            oldest = client;
    }
    if (live >= TR_MAX_HTTP_CLIENTS && oldest != NULL)
        g_clear_pointer(&oldest->key, g_free);
    return live < TR_MAX_HTTP_CLIENTS || oldest != NULL;
}

TrRuntime *
tr_client_table_hold(TrClientTable *table, const char *key, gboolean create)
{
    g_mutex_lock(&table->lock);
    Client *found = NULL;
    gint64 now = tr_clock_now();
    for (guint i = 0; i < table->clients->len; i++) {
        Client *client = table->clients->pdata[i];
        if (has_expired(client, now))
            g_clear_pointer(&client->key, g_free);
        if (g_strcmp0(client->key, key) == 0)
            found = client;
    }
    if (found == NULL && create && make_room(table)) {
        found = g_new0(Client, 1);
        found->key = g_strdup(key);
        found->runtime = tr_runtime_new(table->server);
        g_ptr_array_add(table->clients, found);
    }
    if (found != NULL)
        found->holders++;
    unlock_and_tidy(table);
    return found != NULL ? found->runtime : NULL;
}

static Client *
find_held(TrClientTable *table, const TrRuntime *runtime)
{
    Client **client = (Client **)table->clients->pdata;
    while ((*client)->runtime != runtime)
        client++;
    return *client;
}

void
tr_client_table_release(TrClientTable *table, TrRuntime *runtime)
{
    g_mutex_lock(&table->lock);
    Client *client = find_held(table, runtime);
    client->holders--;
    client->idle_since = tr_clock_now();
    unlock_and_tidy(table);
}

void
tr_client_table_end(TrClientTable *table, TrRuntime *runtime)
{
    g_mutex_lock(&table->lock);
    g_clear_pointer(&find_held(table, runtime)->key, g_free);
    g_mutex_unlock(&table->lock);
    tr_runtime_cancel(runtime, NULL);
}

void
tr_client_table_cancel_all(TrClientTable *table)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&table->lock);
    for (guint i = 0; i < table->clients->len; i++)
        tr_runtime_cancel(((Client *)table->clients->pdata[i])->runtime, NULL);
}
