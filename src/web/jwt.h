/* A JSON Web Token in compact form, and the checks of its claims.
 *
 * Errors are TR_ERROR_REFUSED, in fixed ASCII words that hold nothing from the token: they go into
 * a WWW-Authenticate header and the log, and are not translated. */
#pragma once

#include <json-glib/json-glib.h>

#define TR_JWT_MAX_BYTES 16384

typedef struct {
    JsonObject *header;
    JsonObject *claims;
    const char *algorithm; /* borrowed from the header; never NULL */
    const char *key_id;    /* or NULL */
    GBytes *signed_part;
    GBytes *signature;
} TrJwt;

/* Reads the form alone: it checks neither the signature nor a claim. */
TrJwt *tr_jwt_parse(const char *token, GError **error);
void tr_jwt_free(TrJwt *jwt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrJwt, tr_jwt_free)

/* Checks iss, aud, exp, nbf, client_id and sub at @now, in seconds since 1970. */
gboolean tr_jwt_check_claims(const TrJwt *jwt, const char *issuer, const char *audience, double now,
                             GError **error);
gboolean tr_jwt_has_scope(const TrJwt *jwt, const char *scope);

/* Whether @named is @issuer, which has no closing slash; some issuers spell themselves with one. */
gboolean tr_jwt_is_issuer(const char *named, const char *issuer);

/* Returns (transfer full) the bytes, or NULL unless @text is the one unpadded base64url spelling
 * of them. @length is -1 when @text ends in NUL. */
GBytes *tr_base64url_decode(const char *text, gssize length);
