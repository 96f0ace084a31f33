#include "web/jwt.h"

#include "base/error.h"
#include "base/json-reader.h"

#include <string.h>

/* A token may be used the moment it is made, by an issuer whose clock is a little ahead. */
#define EARLY_SECONDS 5

GBytes *
tr_base64url_decode(const char *text, gssize length)
{
    g_autoptr(GString) usual = g_string_new_len(text, length);
    if (strpbrk(usual->str, "+/=") != NULL)
        return NULL;
    g_strdelimit(g_strdelimit(usual->str, "-", '+'), "_", '/');
    while (usual->len % 4 != 0)
        g_string_append_c(usual, '=');
    /* GLib skips what is not base64, so one token would have many spellings. */
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(usual->str, &size);
    g_autofree char *again = g_base64_encode(bytes, size);
    return g_str_equal(again, usual->str) ? g_bytes_new(bytes, size) : NULL;
}

static JsonObject *
decode_object(const char *text, gssize length)
{
    g_autoptr(GBytes) bytes = tr_base64url_decode(text, length);
    if (bytes == NULL || g_bytes_get_size(bytes) == 0)
        return NULL;
    g_autoptr(JsonNode) root =
        tr_json_parse(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), NULL);
    return tr_json_as_object(root) != NULL ? json_node_dup_object(root) : NULL;
}

TrJwt *
tr_jwt_parse(const char *token, GError **error)
{
    const char *first = strchr(token, '.');
    const char *second = first != NULL ? strchr(first + 1, '.') : NULL;
    if (strlen(token) > TR_JWT_MAX_BYTES)
        return tr_fail_null(error, TR_ERROR_REFUSED, "the token is too long");
    if (second == NULL)
        return tr_fail_null(error, TR_ERROR_REFUSED, "the token is not a JWT");

    g_autoptr(TrJwt) jwt = g_new0(TrJwt, 1);
    jwt->header = decode_object(token, first - token);
    jwt->claims = decode_object(first + 1, second - first - 1);
    jwt->signature = tr_base64url_decode(second + 1, -1);
    jwt->signed_part = g_bytes_new(token, second - token);
    jwt->algorithm = tr_json_get_string(jwt->header, "alg");
    jwt->key_id = tr_json_get_string(jwt->header, "kid");
    if (jwt->algorithm == NULL || jwt->claims == NULL || jwt->signature == NULL)
        return tr_fail_null(error, TR_ERROR_REFUSED, "the token is not a JWT");
    if (json_object_has_member(jwt->header, "crit"))
        return tr_fail_null(error, TR_ERROR_REFUSED, "the token has a critical extension (crit)");
    return g_steal_pointer(&jwt);
}

void
tr_jwt_free(TrJwt *jwt)
{
    g_clear_pointer(&jwt->header, json_object_unref);
    g_clear_pointer(&jwt->claims, json_object_unref);
    g_clear_pointer(&jwt->signed_part, g_bytes_unref);
    g_clear_pointer(&jwt->signature, g_bytes_unref);
    g_free(jwt);
}

gboolean
tr_jwt_is_issuer(const char *named, const char *issuer)
{
    if (named == NULL || !g_str_has_prefix(named, issuer))
        return FALSE;
    const char *rest = named + strlen(issuer);
    return *rest == '\0' || g_str_equal(rest, "/");
}

static gboolean
is_audience(const char *named, const char *audience)
{
    /* Clients write an address that has no path with a closing slash. */
    gboolean has_path = strchr(strstr(audience, "//") + 2, '/') != NULL;
    return has_path ? g_strcmp0(named, audience) == 0 : tr_jwt_is_issuer(named, audience);
}

static gboolean
names_audience(const TrJwt *jwt, const char *audience)
{
    JsonArray *list = tr_json_get_array(jwt->claims, "aud");
    for (guint i = 0; list != NULL && i < json_array_get_length(list); i++) {
        if (is_audience(tr_json_as_string(json_array_get_element(list, i)), audience))
            return TRUE;
    }
    return is_audience(tr_json_get_string(jwt->claims, "aud"), audience);
}

gboolean
tr_jwt_check_claims(const TrJwt *jwt, const char *issuer, const char *audience, double now,
                    GError **error)
{
    JsonObject *claims = jwt->claims;
    const char *client = tr_json_get_string(claims, "client_id");
    const char *subject = tr_json_get_string(claims, "sub");
    double expiry = tr_json_get_double(claims, "exp", -1);
    if (!tr_jwt_is_issuer(tr_json_get_string(claims, "iss"), issuer))
        return tr_fail(error, TR_ERROR_REFUSED, "the token is from another issuer (iss)");
    if (!names_audience(jwt, audience))
        return tr_fail(error, TR_ERROR_REFUSED, "the token is for another audience (aud)");
    if (expiry < 0)
        return tr_fail(error, TR_ERROR_REFUSED, "the token has no expiry (exp)");
    if (expiry <= now)
        return tr_fail(error, TR_ERROR_REFUSED, "the token has expired (exp)");
    if (json_object_has_member(claims, "nbf") &&
        tr_json_get_double(claims, "nbf", G_MAXDOUBLE) > now + EARLY_SECONDS)
        return tr_fail(error, TR_ERROR_REFUSED, "the token is not valid yet (nbf)");
    if (client == NULL || *client == '\0')
        return tr_fail(error, TR_ERROR_REFUSED, "the token names no OAuth client (client_id)");
    if (subject == NULL || !g_uuid_string_is_valid(subject))
        return tr_fail(error, TR_ERROR_REFUSED, "the token's subject is not a user's UUID (sub)");
    return TRUE;
}

gboolean
tr_jwt_has_scope(const TrJwt *jwt, const char *scope)
{
    const char *granted = tr_json_get_string(jwt->claims, "scope");
    g_auto(GStrv) scopes = g_strsplit(granted != NULL ? granted : "", " ", -1);
    return g_strv_contains((const char *const *)scopes, scope);
}
