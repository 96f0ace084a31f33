/* Any bytes, as a token, as a token's claims and as a key set: nothing passes for signed. */
#include "base/json-reader.h"
#include "web/key-set.h"

#include <string.h>

/* The curve's base point, so that there is a real key to try. */
static const char known_keys[] = "{\"keys\":[{\"kty\":\"EC\",\"crv\":\"P-256\","
                                 "\"x\":\"axfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpY\","
                                 "\"y\":\"T-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU\"}]}";

static void
check(const char *token, const char *jwks)
{
    g_autoptr(TrJwt) jwt = tr_jwt_parse(token, NULL);
    g_autoptr(JsonNode) root = tr_json_parse(jwks, -1, NULL);
    g_autoptr(TrKeySet) keys = tr_key_set_new(tr_json_as_object(root));
    if (jwt == NULL)
        return;
    if (tr_jwt_check_claims(jwt, "https://i", "https://a/mcp", 1000, NULL))
        g_assert_true(g_uuid_string_is_valid(tr_json_get_string(jwt->claims, "sub")));
    tr_jwt_has_scope(jwt, "email");
    g_assert_true(keys == NULL || tr_key_set_verify(keys, jwt) != TR_SIGNATURE_GOOD);
}

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    check(text, known_keys);

    g_autofree char *claims = g_base64_encode(data, size);
    g_strdelimit(g_strdelimit(g_strdelimit(claims, "+", '-'), "/", '_'), "=", '\0');
    g_autofree char *signature = g_strnfill(86, 'Q');
    g_autofree char *token = g_strjoin(".", "eyJhbGciOiJFUzI1NiJ9", claims, signature, NULL);
    check(token, text);
    return 0;
}
