/* An issuer's public keys (RFC 7517), and the check of a signature with them. */
#pragma once

#include "web/jwt.h"

/* Counted by reference and never changed, so any thread may use it. */
typedef struct TrKeySet TrKeySet;

/* Keeps the P-256 keys and the RSA keys of 2048 bits or more that are for signing, and skips the
 * rest. Returns NULL when @jwks has no list of keys. */
TrKeySet *tr_key_set_new(JsonObject *jwks);
TrKeySet *tr_key_set_ref(TrKeySet *keys);
void tr_key_set_unref(TrKeySet *keys);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrKeySet, tr_key_set_unref)

/* Whether @algorithm is ES256 or RS256. */
gboolean tr_key_set_supports(const char *algorithm);

typedef enum {
    TR_SIGNATURE_GOOD,
    TR_SIGNATURE_BAD,
    TR_SIGNATURE_NO_KEY, /* the issuer may have a newer set */
} TrSignature;

/* A key is used only with its own kind's algorithm, whatever the token asks for. */
TrSignature tr_key_set_verify(const TrKeySet *keys, const TrJwt *jwt);
