#include "doctor/probe.h"

#include "base/error.h"

#define PROBES_AT_ONCE 16

static void
free_probe(gpointer data)
{
    TrProbe *probe = data;
    tr_connection_unref(probe->connection);
    tr_db_about_clear(&probe->about);
    g_clear_error(&probe->error);
    g_free(probe);
}

static void
run_probe(gpointer data, gpointer cancel)
{
    TrProbe *probe = data;
    if (!g_cancellable_set_error_if_cancelled(cancel, &probe->error))
        tr_db_test(probe->connection, &probe->about, cancel, &probe->error);
}

static gboolean
met_locked_keychain(const TrProbe *probe)
{
    return probe->connection->password_source == TR_PASSWORD_KEYCHAIN &&
           g_error_matches(probe->error, TR_ERROR, TR_ERROR_REFUSED);
}

GPtrArray *
tr_probe_connections(const GPtrArray *connections, GCancellable *cancel)
{
    GPtrArray *probes = g_ptr_array_new_with_free_func(free_probe);
    GThreadPool *pool = g_thread_pool_new(run_probe, cancel, PROBES_AT_ONCE, FALSE, NULL);
    for (guint i = 0; i < connections->len; i++) {
        TrProbe *probe = g_new0(TrProbe, 1);
        probe->connection = tr_connection_ref(connections->pdata[i]);
        g_ptr_array_add(probes, probe);
        g_thread_pool_push(pool, probe, NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);

    /* The pool's threads never prompt. Here the person sees one prompt, and may decline it. */
    for (guint i = 0; i < probes->len; i++) {
        TrProbe *probe = probes->pdata[i];
        if (!met_locked_keychain(probe))
            continue;
        g_clear_error(&probe->error);
        run_probe(probe, cancel);
        if (met_locked_keychain(probe))
            break;
    }
    return probes;
}

char *
tr_probe_describe(const TrProbe *probe)
{
    const TrDbAbout *about = &probe->about;
    if (probe->error != NULL)
        return g_strdup(probe->error->message);
    if (about->user == NULL)
        return g_strdup_printf(_("Opened with %s."), about->server);
    if (about->encrypted)
        return g_strdup_printf(_("Connected to %s as %s, with TLS."), about->server, about->user);
    return g_strdup_printf(_("Connected to %s as %s, without TLS."), about->server, about->user);
}
