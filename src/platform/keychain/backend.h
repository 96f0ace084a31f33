/* What each system's keychain provides. keychain.c calls these on a thread of their own and gives
 * up on one that takes too long, so they may block. Errors have the codes of keychain.h. */
#pragma once

#include "platform/keychain/keychain.h"

typedef struct {
    char *item;
    char *label;
    char *secret; /* given to store, set by lookup */
    GCancellable *cancel;
} TrKeychainRequest;

typedef gboolean TrKeychainStep(TrKeychainRequest *request, GError **error);

/* These never prompt. A lookup that finds nothing succeeds, and sets no secret. */
TrKeychainStep tr_keychain_backend_check;
TrKeychainStep tr_keychain_backend_lookup;
TrKeychainStep tr_keychain_backend_store;
TrKeychainStep tr_keychain_backend_remove;

/* Runs @step, which was just refused, again with the person's help. */
gboolean tr_keychain_backend_prompt(TrKeychainStep *step, TrKeychainRequest *request,
                                    GError **error);
