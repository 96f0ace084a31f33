#include "base/secret.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <string.h>

static void
fill_random(guint8 *bytes, gsize count)
{
    if (RAND_bytes(bytes, (int)count) != 1)
        g_error("the system has no source of random numbers");
}

static char *
to_hex(const guint8 *bytes, gsize count)
{
    GString *hex = g_string_sized_new(count * 2);
    for (gsize i = 0; i < count; i++) {
        g_string_append_c(hex, "0123456789abcdef"[bytes[i] >> 4]);
        g_string_append_c(hex, "0123456789abcdef"[bytes[i] & 15]);
    }
    return g_string_free(hex, FALSE);
}

char *
tr_secret_new_token(gsize bytes)
{
    g_autofree guint8 *random = g_malloc(bytes);
    fill_random(random, bytes);
    return to_hex(random, bytes);
}

char *
tr_secret_new_uuid(void)
{
    guint8 random[16];
    fill_random(random, sizeof random);
    random[6] = (random[6] & 0x0f) | 0x40; /* version */
    random[8] = (random[8] & 0x3f) | 0x80; /* variant */
    g_autofree char *hex = to_hex(random, sizeof random);
    return g_strdup_printf("%.8s-%.4s-%.4s-%.4s-%s", hex, hex + 8, hex + 12, hex + 16, hex + 20);
}

gboolean
tr_secret_equal(const char *a, const char *b)
{
    return a != NULL && b != NULL && strlen(a) == strlen(b) && CRYPTO_memcmp(a, b, strlen(a)) == 0;
}
