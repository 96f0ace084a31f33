/* What each method of the protocol does, and the text of its response. */
#pragma once

#include "mcp/message.h"
#include "mcp/runtime.h"

/* What the transport gives to a call. */
typedef struct {
    const char *subject;
    /* Sends one notification before the response, from the call's thread. May be NULL. */
    void (*notify)(GString *json, gpointer data);
    gpointer data;
} TrCaller;

/* Does what must happen in the order of arrival, and finds every protocol error. Never blocks.
 * Sets message->cancel on a tool call. */
void tr_method_accept(TrMessage *message, TrRuntime *runtime);

/* Appends the response to @out: nothing for a notification or a cancelled call. Blocks on a tool
 * call. @runtime may be NULL for a message with a fault. */
void tr_method_respond(TrMessage *message, TrRuntime *runtime, const TrCaller *caller,
                       GString *out);

/* Returns (transfer full) the token under which @message asks for progress, or NULL. */
char *tr_method_progress_token(const TrMessage *message);
