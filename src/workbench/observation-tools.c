/* observation_read and observation_forget. */
#include "workbench/tools.h"

#define OBSERVATION_ARG TR_WORKBENCH_ID_ARG("observationId", "The id of an observation.")

static gboolean
run_read(TrCall *call, GError **error)
{
    TrWorkbench *workbench = call->state;
    return tr_observations_read(workbench->observations, tr_arg_string(call, "observationId"),
                                (gsize)tr_arg_int(call, "offset"), (gsize)tr_arg_int(call, "limit"),
                                call->out, error);
}

static const TrArg read_args[] = {
    OBSERVATION_ARG,
    {"offset", TR_ARG_INT, "0, or the nextOffset of the page before.", .min = 0},
    {"limit", TR_ARG_INT, "UTF-16 code units in the page: 32,000 by default, at most 100,000.",
     .min = 1, .max = 100000, .fallback = 32000},
    {0},
};

const TrTool tr_tool_observation_read = {
    "observation_read",
    "Gives one page of an observation's JSON, and never runs SQL. Follow nextOffset until it is "
    "null, and join the texts.",
    .args = read_args,
    .read_only = TRUE,
    .idempotent = TRUE,
    .needs_earlier_call = TRUE,
    .run = run_read,
};

static gboolean
run_forget(TrCall *call, GError **error)
{
    TrWorkbench *workbench = call->state;
    const char *id = tr_arg_string(call, "observationId");
    return tr_observations_forget(workbench->observations, id, error) &&
           tr_workbench_confirm(call, "forgotten", id);
}

static const TrArg forget_args[] = {OBSERVATION_ARG, {0}};

const TrTool tr_tool_observation_forget = {
    "observation_forget",
    "Discards an observation, to make room in the 64 MiB of evidence. Changes no database.",
    .args = forget_args,
    .destructive = TRUE,
    .needs_earlier_call = TRUE,
    .run = run_forget,
};
