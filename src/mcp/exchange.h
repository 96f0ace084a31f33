/* One line or request body, which is a message or a batch, on its way to one answer.
 * A transport makes it, accepts it, and then always responds, on any thread. */
#pragma once

#include "mcp/methods.h"

#define TR_MAX_MESSAGE_MIB 16
#define TR_MAX_MESSAGE_BYTES (TR_MAX_MESSAGE_MIB * 1024 * 1024)
#define TR_MAX_VALUES 250000
#define TR_MAX_BATCH 100

typedef struct {
    JsonNode *root;
    TrMessage *messages;
    guint count; /* 1 or more: input that cannot be read is one message with a fault */
    gboolean batch;
    TrRuntime *runtime;
} TrExchange;

/* Never fails. See tr_message_read() for @presume_modern. */
TrExchange *tr_exchange_new(const char *text, gsize length, gboolean presume_modern);
void tr_exchange_free(TrExchange *exchange);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrExchange, tr_exchange_free)

/* Gives every request in it this fault, in place of accepting it. */
void tr_exchange_refuse(TrExchange *exchange, TrRpcCode code, const char *text);
/* Call in the order of arrival. Returns whether responding will run a tool, and so block. */
gboolean tr_exchange_accept(TrExchange *exchange, TrRuntime *runtime);
/* Stops its tool calls, from any thread. May block. */
void tr_exchange_cancel(TrExchange *exchange);
/* Returns (transfer full) the answer, which is empty when none is due. */
GString *tr_exchange_respond(TrExchange *exchange, const TrCaller *caller);
