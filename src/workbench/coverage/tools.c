/* tests_discover and coverage_run. */
#include "workbench/tools.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "workbench/coverage/coverage.h"
#include "workbench/coverage/discovery.h"

#define RUN_SECONDS 30
#define MAX_OIDS 20

/* Leaves the object open. */
static void
begin_routine(const TrListedRoutine *routine, GString *out)
{
    tr_json_begin_object(out, NULL);
    tr_json_int(out, "oid", routine->oid);
    tr_json_string(out, "schema", routine->schema);
    tr_json_string(out, "name", routine->name);
    tr_json_string(out, "identityArguments", routine->arguments);
}

static void
write_test(TrDiscovery *discovery, TrListedRoutine *test, GString *out)
{
    begin_routine(test, out);
    tr_json_string(out, "language", test->language);
    tr_json_bool(out, "runnable", test->is_runnable);
    g_autoptr(GPtrArray) reached = tr_discovery_list_reached(discovery, test);
    tr_json_begin_array(out, "sourceRoutines");
    for (guint i = 0; i < reached->len; i++) {
        begin_routine(reached->pdata[i], out);
        tr_json_end_object(out);
    }
    tr_json_end_array(out);
    tr_json_end_object(out);
}

/* A backend of its own leaves the session's transaction alone, and sees what a run will see. */
static gboolean
run_discover(TrCall *call, GError **error)
{
    g_autoptr(TrHold) hold = tr_workbench_hold(call, error);
    if (hold == NULL)
        return FALSE;
    TrWait wait = tr_wait_for(RUN_SECONDS * 1000, hold->cancel);
    g_autoptr(TrBackend) backend =
        tr_backend_open(hold->backend->profile, 0, TR_BACKEND_CHECK_MS, hold->cancel, error);
    if (backend == NULL)
        return FALSE;
    g_autoptr(GError) missing = NULL;
    g_autofree char *pgtap = tr_backend_use_extension(backend, "pgtap", &wait, &missing);
    if (pgtap == NULL && !g_error_matches(missing, TR_ERROR, TR_ERROR_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&missing));
        return FALSE;
    }
    g_autoptr(TrDiscovery) discovery = NULL;
    if (pgtap != NULL) {
        discovery = tr_discovery_read(backend, tr_arg_string(call, "pattern"), &wait, error);
        if (discovery == NULL)
            return FALSE;
    }

    tr_json_begin_object(call->out, NULL);
    tr_json_bool(call->out, "available", pgtap != NULL);
    tr_json_begin_array(call->out, "tests");
    for (guint i = 0; discovery != NULL && i < discovery->routines->len; i++) {
        TrListedRoutine *routine = discovery->routines->pdata[i];
        if (routine->is_test)
            write_test(discovery, routine, call->out);
    }
    tr_json_end_array(call->out);
    tr_json_end_object(call->out);
    return TRUE;
}

static const TrArg discover_args[] = {
    TR_SESSION_ARG,
    {"pattern", TR_ARG_STRING,
     "Which functions are tests, as name or schema.name with * and ?. By default *_ut.test_* and "
     "*_it.test_*.",
     .min = 1, .max = 200},
    {0},
};

const TrTool tr_tool_tests_discover = {
    "tests_discover",
    "Lists the committed pgTAP tests, which are functions that return SETOF text, and the PL/pgSQL "
    "routines that each calls. `available` is false without the pgtap extension.",
    .args = discover_args,
    .read_only = TRUE,
    .idempotent = TRUE,
    .needs_earlier_call = TRUE,
    .run = run_discover,
};

/* Returns (transfer full) each OID of the argument once, in the order given. */
static GArray *
read_oids(TrCall *call, const char *name)
{
    JsonArray *list = tr_arg_list(call, name);
    GArray *oids = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < json_array_get_length(list); i++) {
        guint32 oid = (guint32)json_array_get_int_element(list, i);
        if (g_hash_table_add(seen, GUINT_TO_POINTER(oid)))
            g_array_append_val(oids, oid);
    }
    return oids;
}

static int
compare_oids(gconstpointer a, gconstpointer b)
{
    guint32 first = *(const guint32 *)a, second = *(const guint32 *)b;
    return (first > second) - (first < second);
}

static gboolean
cover(TrCall *call, TrCoverage *coverage, const GArray *tests, GError **error)
{
    for (guint i = 0; i < tests->len; i++) {
        if (!tr_coverage_check_test(coverage, g_array_index(tests, guint32, i), error))
            return FALSE;
    }
    g_autoptr(GArray) routines = read_oids(call, "routineOids");
    g_array_sort(routines, compare_oids);
    for (guint i = 0; i < routines->len; i++) {
        if (!tr_coverage_add_routine(coverage, g_array_index(routines, guint32, i), error))
            return FALSE;
    }
    for (guint i = 0; i < tests->len; i++) {
        if (!tr_coverage_run_test(coverage, g_array_index(tests, guint32, i), error))
            return FALSE;
        tr_call_progress(call, i + 1, tests->len, coverage->tests->pdata[i]);
    }
    return tr_coverage_finish(coverage, error);
}

static gboolean
run_coverage(TrCall *call, GError **error)
{
    TrWorkbench *workbench = call->state;
    g_autoptr(TrHold) hold = tr_workbench_hold(call, error);
    if (hold == NULL)
        return FALSE;
    g_autoptr(TrReservation) room = tr_observations_reserve(workbench->observations, error);
    if (room == NULL)
        return FALSE;
    TrWait wait = tr_wait_for(RUN_SECONDS * 1000, hold->cancel);
    g_autoptr(GArray) tests = read_oids(call, "testOids");
    g_autoptr(TrCoverage) coverage = tr_coverage_open(hold->backend->profile, &wait, error);
    if (coverage == NULL || !cover(call, coverage, tests, error)) {
        if (error != NULL && g_error_matches(*error, TR_ERROR, TR_ERROR_TIMEOUT))
            g_prefix_error(error,
                           _("Coverage stops after %d seconds, and all is rolled back. Run fewer "
                             "tests, mend one that hangs, or use the command trestle coverage. "),
                           RUN_SECONDS);
        return FALSE;
    }

    g_autoptr(GString) data = g_string_new(NULL);
    tr_json_begin_object(data, NULL);
    tr_hold_write_context(hold, 0, data);
    tr_json_begin_array(data, "testOids");
    for (guint i = 0; i < tests->len; i++)
        tr_json_int(data, NULL, g_array_index(tests, guint32, i));
    tr_json_end_array(data);
    tr_coverage_write_report(coverage, "report", data);
    tr_json_end_object(data);
    g_autoptr(GString) summary = g_string_new(NULL);
    tr_coverage_write_summary(coverage, summary);
    return tr_reservation_keep(room, hold->id, "coverage", data, summary, call->out, error);
}

static const TrArg coverage_args[] = {
    TR_SESSION_ARG,
    {"routineOids", TR_ARG_INTS, "1 to 20 PL/pgSQL routines that the role owns.", .required = TRUE,
     .min = 1, .max = G_MAXUINT32, .min_items = 1, .max_items = MAX_OIDS},
    {"testOids", TR_ARG_INTS, "1 to 20 runnable tests from tests_discover.", .required = TRUE,
     .min = 1, .max = G_MAXUINT32, .min_items = 1, .max_items = MAX_OIDS},
    {0},
};

const TrTool tr_tool_coverage_run = {
    "coverage_run",
    "Runs pgTAP tests on a backend of its own, counts the statements and branches that they reach, "
    "and rolls everything back but sequences. Ends at 30 seconds. Returns a summary with failures "
    "and missed lines; the sources and every count are in the observation.",
    .args = coverage_args,
    .destructive = TRUE,
    .needs_earlier_call = TRUE,
    .run = run_coverage,
};
