/* Finds pgTAP tests, and the routines that they reach. */
#pragma once

#include "workbench/backend.h"

/* A PL/pgSQL or SQL routine that belongs to no extension. */
typedef struct {
    guint32 oid;
    char *schema, *name, *arguments, *language, *body;
    gboolean returns_tap;   /* SETOF text */
    gboolean is_runnable;   /* it takes no argument */
    gboolean is_visible;    /* on the connection's search_path */
    gboolean sets_path;     /* so that its unqualified calls may mean any schema */
    gboolean is_test;       /* by the pattern given, or the usual names */
    gboolean is_under_test; /* PL/pgSQL, and neither a test nor in a schema of tests */
    guint place;            /* in the list */
    GPtrArray *calls;       /* filled in on demand */
} TrListedRoutine;

typedef struct {
    GPtrArray *routines; /* of TrListedRoutine, by schema, name and arguments */
    GHashTable *by_name;
} TrDiscovery;

/* Returns (transfer full) what the database holds. @pattern picks the tests; when it is NULL, they
 * are those named *_ut.test_* or *_it.test_*. */
TrDiscovery *tr_discovery_read(TrBackend *backend, const char *pattern, const TrWait *wait,
                               GError **error);
void tr_discovery_free(TrDiscovery *discovery);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrDiscovery, tr_discovery_free)

/* Returns (transfer container) the routines under test that @test calls, at any depth, in order.
 * A call stands for every overload of its name. */
GPtrArray *tr_discovery_list_reached(TrDiscovery *discovery, TrListedRoutine *test);

/* A pattern has * and ?, and ignores letter case. It is matched with schema.name if it has a dot,
 * and otherwise with the name. */
gboolean tr_listed_routine_matches(const TrListedRoutine *routine, const char *pattern);
