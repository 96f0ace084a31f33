/* Values that must not be guessed. GLib's own random numbers and UUIDs are predictable. */
#pragma once

#include <glib.h>

/* Returns (transfer full) @bytes random bytes as hex. */
char *tr_secret_new_token(gsize bytes);
/* Returns (transfer full) a random version 4 UUID. */
char *tr_secret_new_uuid(void);
/* Takes the same time wherever the two differ. FALSE when either is NULL. */
gboolean tr_secret_equal(const char *a, const char *b);
