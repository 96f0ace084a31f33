/* Secrets in the system's keychain: the Secret Service, Windows Credential Manager or the macOS
 * Keychain. Any thread may call. Each call blocks, but ends within a few seconds.
 *
 * A keychain that is absent is TR_ERROR_UNAVAILABLE, one that is locked TR_ERROR_REFUSED, and one
 * that does not answer TR_ERROR_TIMEOUT. */
#pragma once

#include <gio/gio.h>

/* The most that Windows keeps, and so the limit everywhere. */
#define TR_KEYCHAIN_MAX_SECRET 2560

/* Call first in main(), before any thread starts: it may set a variable. It finds the session bus
 * when a client has stripped the environment, and does not talk to the keychain. */
void tr_keychain_init(void);

/* Lets later calls on this thread show the system's unlock prompt and wait for the answer. Only
 * for what a person has just asked for; a server never calls it. */
void tr_keychain_allow_prompts(void);
void tr_keychain_forbid_prompts(void);

/* Whether secrets can be stored and read now. Never prompts. */
gboolean tr_keychain_check(GCancellable *cancel, GError **error);

/* Returns (transfer full) the secret, or NULL; a missing item is TR_ERROR_NOT_FOUND. */
char *tr_keychain_lookup(const char *item, GCancellable *cancel, GError **error);

/* Adds or replaces @item. People see @label in their keychain's own program. */
gboolean tr_keychain_store(const char *item, const char *label, const char *secret,
                           GCancellable *cancel, GError **error);

/* A missing item is no error. */
gboolean tr_keychain_remove(const char *item, GCancellable *cancel, GError **error);
