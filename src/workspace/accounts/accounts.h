/* The databases that the user has saved in the app, as connections. */
#pragma once

#include "connections/connection.h"
#include "workspace/store/store.h"

/* Returns (transfer full) an array of TrConnection, for the workspace file @path. Each password
 * stays sealed until a driver connects. */
GPtrArray *tr_accounts_read(TrStore *store, const char *path, GError **error);

/* Returns (transfer full) a sentence for each password that does not open, or is not safe. */
char **tr_accounts_try_passwords(const GPtrArray *catalogs);

/* The catalogs that were read last. Any thread may use it. */
typedef struct TrAccounts TrAccounts;
TrAccounts *tr_accounts_new(void);
void tr_accounts_free(TrAccounts *accounts);

/* Returns (transfer full) what was remembered under @stamp, or NULL. Take the file's stamp before
 * reading it. */
GPtrArray *tr_accounts_recall(TrAccounts *accounts, const char *stamp);
void tr_accounts_remember(TrAccounts *accounts, const char *stamp, GPtrArray *catalogs);
