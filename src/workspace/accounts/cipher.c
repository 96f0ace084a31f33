#include "workspace/accounts/cipher.h"

#include "base/error.h"
#include "base/text.h"
#include "base/variable.h"

#include <openssl/evp.h>

#define PUBLIC_SECRET "erd-builder-pro-db-connect-key-2024"
#define SALT "db-connect-salt"
#define SCRYPT_COST 16384
#define SCRYPT_BLOCK_SIZE 8
#define KEY_BYTES 32
#define IV_BYTES 16 /* not GCM's usual 12 */
#define TAG_BYTES 16

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)

/* Returns (transfer full) the bytes of "iv:tag:text", one after another; NULL for another form. */
static GByteArray *
decode(const char *sealed)
{
    if (!g_regex_match_simple("^([[:xdigit:]]{32}:){2}([[:xdigit:]]{2})*+\\z", sealed, 0, 0))
        return NULL;
    GByteArray *bytes = g_byte_array_new();
    for (const char *at = sealed; *at != '\0'; at += *at == ':' ? 1 : 2) {
        if (*at == ':')
            continue;
        guint8 byte = (guint8)(g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1]));
        g_byte_array_append(bytes, &byte, 1);
    }
    return bytes;
}

/* Returns (transfer full) the plain text, or NULL when @secret is not the one. */
static char *
decrypt(const GByteArray *bytes, const char *secret)
{
    guint8 *iv = bytes->data;
    guint8 *tag = iv + IV_BYTES;
    int length = (int)bytes->len - IV_BYTES - TAG_BYTES;
    g_autofree guint8 *plain = g_malloc0(length + 1);
    g_autoptr(EVP_CIPHER_CTX) context = EVP_CIPHER_CTX_new();
    guint8 key[KEY_BYTES];
    int written = 0;

    gboolean opened = EVP_PBE_scrypt(secret, strlen(secret), (const guint8 *)SALT, strlen(SALT),
                                     SCRYPT_COST, SCRYPT_BLOCK_SIZE, 1, 0, key, sizeof key) > 0 &&
                      EVP_DecryptInit_ex(context, EVP_aes_256_gcm(), NULL, NULL, NULL) > 0 &&
                      EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_IVLEN, IV_BYTES, NULL) > 0 &&
                      EVP_DecryptInit_ex(context, NULL, NULL, key, iv) > 0 &&
                      EVP_DecryptUpdate(context, plain, &written, tag + TAG_BYTES, length) > 0 &&
                      EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, TAG_BYTES, tag) > 0 &&
                      EVP_DecryptFinal_ex(context, plain + written, &written) > 0;
    OPENSSL_cleanse(key, sizeof key);
    return opened ? (char *)g_steal_pointer(&plain) : NULL;
}

/* Returns (transfer full) the text of @path, trimmed as the app trims it: of a byte-order mark too.
 */
static char *
read_secret(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    return g_strstrip(g_strdup(tr_text_skip_bom(text)));
}

char *
tr_cipher_open(const char *sealed, const char *key_file, gboolean *public_key, GError **error)
{
    g_autoptr(GByteArray) bytes = decode(sealed);
    if (bytes == NULL)
        return tr_fail_null(error, TR_ERROR_INVALID,
                            _("It is damaged. Save the password again in the app's DB Client."));

    const char *given = tr_variable_get("ERD_ENCRYPTION_KEY", NULL);
    key_file = tr_variable_get("ERD_ENCRYPTION_KEY_FILE", key_file);
    g_autofree char *secret = given != NULL ? g_strdup(given) : read_secret(key_file);

    char *password = secret != NULL ? decrypt(bytes, secret) : NULL;
    if (password == NULL) {
        password = decrypt(bytes, PUBLIC_SECRET);
        *public_key = password != NULL;
    }
    if (password != NULL)
        return password;

    if (secret == NULL)
        return tr_fail_null(error, TR_ERROR_UNAVAILABLE,
                            _("The key file %s is missing or cannot be read. Put it back, or save "
                              "the password again in the app's DB Client."),
                            key_file);
    return tr_fail_null(error, TR_ERROR_INVALID,
                        /* TRANSLATORS: a file, or the name of a variable. */
                        _("It was saved with another key than the one in %s. Use the right key, "
                          "or save the password again in the app's DB Client."),
                        given != NULL ? "ERD_ENCRYPTION_KEY" : key_file);
}
