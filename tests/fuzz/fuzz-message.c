/* Any line from a client gets valid JSON or nothing in return. */
#include "base/json-reader.h"
#include "mcp/exchange.h"

static gboolean
echo(TrCall *call, GError **error)
{
    g_string_append(call->out, tr_arg_string(call, "id"));
    return TRUE;
}

static const TrArg args[] = {
    {"id", TR_ARG_ID, .required = TRUE, .min = 1, .max = 5},
    {"count", TR_ARG_INT, .max = 9},
    {"flag", TR_ARG_BOOL},
    {"names", TR_ARG_STRINGS, .max_items = 2, .choices = (const char *const[]){"a", "b", NULL}},
    {0},
};
static const TrTool tool = {"echo", "Echoes.", args, .run = echo};
static const TrToolset toolset = {(const TrTool *const[]){&tool, NULL}};

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autoptr(TrServer) server = tr_server_new("fuzz", NULL);
    tr_server_add(server, &toolset, NULL, NULL);
    g_autoptr(TrRuntime) runtime = tr_runtime_new(server);
    tr_runtime_set_revision(runtime, TR_BATCH_REVISION);

    g_autoptr(TrExchange) exchange = tr_exchange_new((const char *)data, size, FALSE);
    tr_exchange_accept(exchange, runtime);
    g_autoptr(GString) answer = tr_exchange_respond(exchange, &(TrCaller){0});
    g_assert_true(answer->len == 0 || tr_json_check(answer->str, (gssize)answer->len, NULL));
    return 0;
}
