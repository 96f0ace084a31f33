/* Decides whose a bearer token is. A verdict is remembered for at most a minute, under the token's
 * hash. Any thread may call. */
#pragma once

#include "web/issuer.h"

typedef struct TrGate TrGate;

/* @config and @issuer must outlive it. */
TrGate *tr_gate_new(const TrWebConfig *config, TrIssuer *issuer);
void tr_gate_free(TrGate *gate);

/* Returns (transfer full) the user's id, and says whether the token has TR_WEB_SCOPE. Errors are
 * as in web/issuer.h. May block. */
char *tr_gate_check(TrGate *gate, const char *token, gboolean *has_scope, GError **error);
