/* A connection as text. A URL, a section of the connections file, command options and the settings
 * form all fill in these fields, so that one set of checks and defaults serves them all. */
#pragma once

#include "connections/connection.h"

typedef enum {
    TR_FIELD_ENGINE,
    TR_FIELD_HOST,
    TR_FIELD_SOCKET,
    TR_FIELD_PORT,
    TR_FIELD_DATABASE,
    TR_FIELD_USER,
    TR_FIELD_SSLMODE,
    TR_FIELD_SSLROOTCERT,
    TR_FIELD_SSLCERT,
    TR_FIELD_SSLKEY,
    TR_FIELD_TIMEOUT, /* seconds */
    TR_FIELD_ALLOW,   /* names, with commas between them */
    TR_FIELD_PASSWORD_ENV,
    TR_FIELD_KEYCHAIN,
    TR_FIELD_PASSWORD,
    TR_FIELD_COUNT,
} TrField;

typedef struct {
    char *values[TR_FIELD_COUNT]; /* NULL for the default */
} TrFields;

void tr_fields_clear(TrFields *fields);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrFields, tr_fields_clear)

/* Copies @value. An empty one is the same as NULL. */
void tr_fields_set(TrFields *fields, TrField field, const char *value);

/* Adds the fields that are set to the open JSON object in @out. */
void tr_fields_write(const TrFields *fields, GString *out);

/* The key in files, URLs and the settings page's API. */
const char *tr_field_key(TrField field);
/* Ignores letter case, "-" and "_", and knows the keys of libpq and MySQL. */
gboolean tr_field_parse(const char *key, TrField *field);

/* Returns (transfer full) the connection. Relative paths start at @folder, or at the current one
 * when that is NULL. On failure @fault, unless NULL, is the field to correct. An error repeats no
 * value, since a mistyped URL can put a password in any field. */
TrConnection *tr_fields_to_connection(const TrFields *fields, const char *name, const char *folder,
                                      TrField *fault, GError **error);

/* Fills in every field that @connection has, but never TR_FIELD_PASSWORD. */
void tr_fields_from_connection(TrFields *fields, const TrConnection *connection);

/* Whether the SQLite and TLS files are there, to catch a slip before it is saved. */
gboolean tr_connection_check_files(const TrConnection *connection, TrField *fault, GError **error);
