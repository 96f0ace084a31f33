/* The app's cipher for saved passwords: AES-256-GCM, under a key that scrypt makes of a secret. */
#pragma once

#include <glib.h>

/* Returns (transfer full) the password in @sealed. The secret is ERD_ENCRYPTION_KEY, else the text
 * of the file that ERD_ENCRYPTION_KEY_FILE names, else that of @key_file. Failing that, it is the
 * constant of old versions, and then @public_key is set. Each secret tried takes tens of ms. */
char *tr_cipher_open(const char *sealed, const char *key_file, gboolean *public_key,
                     GError **error);
