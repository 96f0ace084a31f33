#include "web/key-set.h"

#include "base/json-reader.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

#define MOST_KEYS 100
#define LEAST_RSA_BITS 2048
#define P256_BYTES 32

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIGNUM, BN_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ECDSA_SIG, ECDSA_SIG_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY_CTX, EVP_PKEY_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OSSL_PARAM, OSSL_PARAM_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OSSL_PARAM_BLD, OSSL_PARAM_BLD_free)

typedef struct {
    char *id;
    const char *algorithm;
    EVP_PKEY *key;
} Key;

struct TrKeySet {
    Key keys[MOST_KEYS];
    guint count;
};

static GBytes *
read_bytes(JsonObject *jwk, const char *name)
{
    g_autofree char *text = g_strdup(tr_json_get_string(jwk, name));
    /* Some issuers pad, though RFC 7515 says not to. */
    return text != NULL ? tr_base64url_decode(g_strdelimit(text, "=", '\0'), -1) : NULL;
}

static BIGNUM *
read_number(JsonObject *jwk, const char *name)
{
    g_autoptr(GBytes) bytes = read_bytes(jwk, name);
    return bytes != NULL
               ? BN_bin2bn(g_bytes_get_data(bytes, NULL), (int)g_bytes_get_size(bytes), NULL)
               : NULL;
}

static EVP_PKEY *
build_key(const char *kind, OSSL_PARAM_BLD *builder)
{
    g_autoptr(OSSL_PARAM) params = OSSL_PARAM_BLD_to_param(builder);
    g_autoptr(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_name(NULL, kind, NULL);
    EVP_PKEY *key = NULL;
    if (params != NULL && context != NULL && EVP_PKEY_fromdata_init(context) == 1)
        EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, params);
    return key;
}

static EVP_PKEY *
read_rsa(JsonObject *jwk)
{
    g_autoptr(BIGNUM) modulus = read_number(jwk, "n");
    g_autoptr(BIGNUM) exponent = read_number(jwk, "e");
    if (modulus == NULL || exponent == NULL || BN_num_bits(modulus) < LEAST_RSA_BITS ||
        BN_num_bits(exponent) < 2)
        return NULL;
    g_autoptr(OSSL_PARAM_BLD) builder = OSSL_PARAM_BLD_new();
    OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, modulus);
    OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_E, exponent);
    return build_key("RSA", builder);
}

static EVP_PKEY *
read_p256(JsonObject *jwk)
{
    g_autoptr(BIGNUM) x = read_number(jwk, "x");
    g_autoptr(BIGNUM) y = read_number(jwk, "y");
    guchar point[1 + 2 * P256_BYTES] = {POINT_CONVERSION_UNCOMPRESSED};
    if (g_strcmp0(tr_json_get_string(jwk, "crv"), "P-256") != 0 || x == NULL || y == NULL ||
        BN_bn2binpad(x, point + 1, P256_BYTES) < 0 ||
        BN_bn2binpad(y, point + 1 + P256_BYTES, P256_BYTES) < 0)
        return NULL;
    g_autoptr(OSSL_PARAM_BLD) builder = OSSL_PARAM_BLD_new();
    OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME, "prime256v1", 0);
    OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY, point, sizeof point);
    return build_key("EC", builder);
}

static void
add_key(TrKeySet *keys, JsonObject *jwk)
{
    const char *kind = tr_json_get_string(jwk, "kty");
    const char *use = tr_json_get_string(jwk, "use");
    const char *stated = tr_json_get_string(jwk, "alg");
    gboolean rsa = g_strcmp0(kind, "RSA") == 0;
    const char *algorithm = rsa ? "RS256" : "ES256";
    if ((!rsa && g_strcmp0(kind, "EC") != 0) || (use != NULL && !g_str_equal(use, "sig")) ||
        (stated != NULL && !g_str_equal(stated, algorithm)))
        return;
    EVP_PKEY *key = rsa ? read_rsa(jwk) : read_p256(jwk);
    if (key != NULL)
        keys->keys[keys->count++] = (Key){g_strdup(tr_json_get_string(jwk, "kid")), algorithm, key};
}

TrKeySet *
tr_key_set_new(JsonObject *jwks)
{
    JsonArray *list = tr_json_get_array(jwks, "keys");
    if (list == NULL)
        return NULL;
    TrKeySet *keys = g_atomic_rc_box_new0(TrKeySet);
    for (guint i = 0; i < json_array_get_length(list) && keys->count < MOST_KEYS; i++)
        add_key(keys, tr_json_as_object(json_array_get_element(list, i)));
    ERR_clear_error();
    return keys;
}

TrKeySet *
tr_key_set_ref(TrKeySet *keys)
{
    return g_atomic_rc_box_acquire(keys);
}

static void
clear_keys(gpointer data)
{
    TrKeySet *keys = data;
    for (guint i = 0; i < keys->count; i++) {
        g_free(keys->keys[i].id);
        EVP_PKEY_free(keys->keys[i].key);
    }
}

void
tr_key_set_unref(TrKeySet *keys)
{
    g_atomic_rc_box_release_full(keys, clear_keys);
}

gboolean
tr_key_set_supports(const char *algorithm)
{
    return g_str_equal(algorithm, "ES256") || g_str_equal(algorithm, "RS256");
}

/* A JWT has the two numbers side by side, and libcrypto wants them in DER. */
static GBytes *
ecdsa_to_der(GBytes *signature)
{
    if (g_bytes_get_size(signature) != 2 * P256_BYTES)
        return NULL;
    const guchar *bytes = g_bytes_get_data(signature, NULL);
    g_autoptr(ECDSA_SIG) pair = ECDSA_SIG_new();
    ECDSA_SIG_set0(pair, BN_bin2bn(bytes, P256_BYTES, NULL),
                   BN_bin2bn(bytes + P256_BYTES, P256_BYTES, NULL));
    guchar der[2 * P256_BYTES + 16];
    guchar *end = der;
    return i2d_ECDSA_SIG(pair, &end) > 0 ? g_bytes_new(der, end - der) : NULL;
}

static gboolean
is_signed_by(const Key *key, const TrJwt *jwt)
{
    g_autoptr(GBytes) signature = g_str_equal(key->algorithm, "ES256")
                                      ? ecdsa_to_der(jwt->signature)
                                      : g_bytes_ref(jwt->signature);
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    gboolean good =
        signature != NULL && g_bytes_get_size(signature) > 0 &&
        EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key->key) == 1 &&
        EVP_DigestVerify(context, g_bytes_get_data(signature, NULL), g_bytes_get_size(signature),
                         g_bytes_get_data(jwt->signed_part, NULL),
                         g_bytes_get_size(jwt->signed_part)) == 1;
    ERR_clear_error(); /* libpq would read this thread's errors as its own */
    return good;
}

TrSignature
tr_key_set_verify(const TrKeySet *keys, const TrJwt *jwt)
{
    TrSignature result = TR_SIGNATURE_NO_KEY;
    for (guint i = 0; i < keys->count; i++) {
        const Key *key = &keys->keys[i];
        if (!g_str_equal(key->algorithm, jwt->algorithm) ||
            (jwt->key_id != NULL && g_strcmp0(key->id, jwt->key_id) != 0))
            continue;
        if (is_signed_by(key, jwt))
            return TR_SIGNATURE_GOOD;
        if (jwt->key_id != NULL)
            result = TR_SIGNATURE_BAD;
    }
    return result;
}
