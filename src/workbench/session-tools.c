/* workbench_context, session_open and session_close. */
#include "base/error.h"
#include "base/json-writer.h"
#include "workbench/tools.h"

static gboolean
run_context(TrCall *call, GError **error)
{
    const GPtrArray *profiles = call->shared;
    TrWorkbench *workbench = call->state;
    GString *out = call->out;
    tr_json_begin_object(out, NULL);
    tr_json_begin_array(out, "connections");
    for (guint i = 0; i < profiles->len; i++) {
        const TrConnection *profile = profiles->pdata[i];
        tr_json_begin_object(out, NULL);
        tr_json_string(out, "id", profile->name);
        tr_json_string(out, "label", profile->label != NULL ? profile->label : profile->name);
        tr_json_end_object(out);
    }
    tr_json_end_array(out);
    tr_json_begin_array(out, "sessions");
    tr_sessions_list(workbench->sessions, out);
    tr_json_end_array(out);
    tr_json_begin_array(out, "scratchpads");
    tr_scratchpads_list(workbench->scratchpads, out);
    tr_json_end_array(out);
    tr_json_begin_array(out, "observations");
    tr_observations_list(workbench->observations, out);
    tr_json_end_array(out);
    tr_json_end_object(out);
    return TRUE;
}

const TrTool tr_tool_workbench_context = {
    "workbench_context",
    "Lists the connection profiles, and your sessions, scratchpads and observations. Runs no SQL.",
    .read_only = TRUE,
    .idempotent = TRUE,
    .run = run_context,
};

static gboolean
run_open(TrCall *call, GError **error)
{
    const GPtrArray *profiles = call->shared;
    TrWorkbench *workbench = call->state;
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint i = 0; i < profiles->len; i++) {
        const TrConnection *profile = profiles->pdata[i];
        if (g_str_equal(profile->name, tr_arg_string(call, "profileId")))
            return tr_sessions_open(workbench->sessions, profile, call->cancel, call->out, error);
        g_string_append_printf(known, "%s%s", i > 0 ? ", " : "", profile->name);
    }
    return tr_fail(error, TR_ERROR_NOT_FOUND, _("Unknown profile. The profiles are: %s."),
                   known->str);
}

static const TrArg open_args[] = {
    TR_WORKBENCH_ID_ARG("profileId", "The id of a connection in workbench_context."),
    {0},
};

const TrTool tr_tool_session_open = {
    "session_open",
    "Opens a PostgreSQL session that can write. It keeps its transaction, settings and temporary "
    "tables between cells. At most 32 are open.",
    .args = open_args,
    .destructive = TRUE,
    .run = run_open,
};

static gboolean
run_close(TrCall *call, GError **error)
{
    TrWorkbench *workbench = call->state;
    const char *id = tr_arg_string(call, "sessionId");
    if (!tr_sessions_close(workbench->sessions, id, error))
        return FALSE;
    tr_debug_runs_close_session(workbench->debug_runs, id);
    return tr_workbench_confirm(call, "closed", id);
}

static const TrArg close_args[] = {TR_SESSION_ARG, {0}};

const TrTool tr_tool_session_close = {
    "session_close",
    "Closes a session: stops what it is running, ends its debug run and rolls back its open "
    "transaction. Its scratchpads and observations stay readable.",
    .args = close_args,
    .destructive = TRUE,
    .needs_earlier_call = TRUE,
    .run = run_close,
};
