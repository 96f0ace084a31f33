#include "mcp/exchange.h"

#include "base/json-reader.h"
#include "base/json-writer.h"

TrExchange *
tr_exchange_new(const char *text, gsize length, gboolean presume_modern)
{
    TrExchange *exchange = g_new0(TrExchange, 1);
    g_autoptr(GError) error = NULL;
    if (length <= TR_MAX_MESSAGE_BYTES)
        exchange->root = tr_json_parse_at_most(text, (gssize)length, TR_MAX_VALUES, &error);
    JsonArray *list = tr_json_as_array(exchange->root);
    guint items = list != NULL ? json_array_get_length(list) : 0;
    exchange->batch = items > 0 && items <= TR_MAX_BATCH;
    exchange->count = exchange->batch ? items : 1;
    exchange->messages = g_new0(TrMessage, exchange->count);

    TrMessage *first = exchange->messages;
    if (exchange->root == NULL) {
        first->id = tr_message_salvage_id(text, length);
        if (error != NULL)
            tr_message_fail(first, TR_RPC_NOT_JSON, "%s", error->message);
        else
            tr_message_fail(first, TR_RPC_INVALID_REQUEST,
                            "The message is over the limit of %d MiB.", TR_MAX_MESSAGE_MIB);
    } else if (items > TR_MAX_BATCH) {
        tr_message_fail(first, TR_RPC_INVALID_REQUEST, "A batch holds at most %d messages.",
                        TR_MAX_BATCH);
    } else {
        for (guint i = 0; i < exchange->count; i++)
            tr_message_read(&exchange->messages[i],
                            exchange->batch ? json_array_get_element(list, i) : exchange->root,
                            presume_modern);
    }
    return exchange;
}

static void
keep_messages(TrExchange *exchange, guint count)
{
    while (exchange->count > count)
        tr_message_clear(&exchange->messages[--exchange->count]);
}

void
tr_exchange_free(TrExchange *exchange)
{
    keep_messages(exchange, 0);
    g_free(exchange->messages);
    g_clear_pointer(&exchange->root, json_node_unref);
    g_free(exchange);
}

void
tr_exchange_refuse(TrExchange *exchange, TrRpcCode code, const char *text)
{
    for (guint i = 0; i < exchange->count; i++) {
        if (exchange->messages[i].id != NULL)
            tr_message_fail(&exchange->messages[i], code, "%s", text);
    }
}

static gboolean
batch_is_allowed(const TrExchange *exchange, TrRuntime *runtime)
{
    for (guint i = 0; i < exchange->count; i++) {
        if (exchange->messages[i].modern || tr_message_is(&exchange->messages[i], "initialize"))
            return FALSE;
    }
    return g_strcmp0(tr_runtime_revision(runtime), TR_BATCH_REVISION) == 0;
}

gboolean
tr_exchange_accept(TrExchange *exchange, TrRuntime *runtime)
{
    exchange->runtime = runtime;
    if (exchange->batch && !batch_is_allowed(exchange, runtime)) {
        keep_messages(exchange, 0);
        exchange->messages[exchange->count++] = (TrMessage){0};
        exchange->batch = FALSE;
        tr_message_fail(exchange->messages, TR_RPC_INVALID_REQUEST,
                        "Only revision " TR_BATCH_REVISION " has batches, after initialize. "
                        "Send one message at a time.");
    }
    gboolean blocks = FALSE;
    for (guint i = 0; i < exchange->count; i++) {
        tr_method_accept(&exchange->messages[i], runtime);
        blocks |= exchange->messages[i].cancel != NULL;
    }
    return blocks;
}

void
tr_exchange_cancel(TrExchange *exchange)
{
    for (guint i = 0; i < exchange->count; i++)
        g_cancellable_cancel(exchange->messages[i].cancel);
}

GString *
tr_exchange_respond(TrExchange *exchange, const TrCaller *caller)
{
    GString *out = g_string_sized_new(1000);
    if (exchange->batch)
        tr_json_begin_array(out, NULL);
    for (guint i = 0; i < exchange->count; i++)
        tr_method_respond(&exchange->messages[i], exchange->runtime, caller, out);
    if (exchange->batch && out->len > 1)
        tr_json_end_array(out);
    else if (exchange->batch)
        g_string_truncate(out, 0);
    return out;
}
