/* A database's structure, as one DDL document for each object. */
#pragma once

#include "workbench/backend.h"

typedef struct {
    char *path; /* SCHEMA/KIND/NAME.sql, encoded: the part of the uri that names no session */
    char *schema, *kind, *name, *signature, *content;
    char *routine_kind, *extension; /* empty where there is none */
    guint32 oid;
    char *hash; /* of the content and the extension */
} TrCatalogDocument;

typedef struct {
    GPtrArray *documents;       /* of TrCatalogDocument, by path */
    GString *foreign_keys;      /* the members of a JSON array */
    GString *view_dependencies; /* likewise */
    char *revision;             /* the same for equal structures, in any session or database */
    gboolean has_uncommitted;   /* read inside the session's transaction, which has written */
} TrCatalog;

/* Returns (transfer full) the structure as @session sees it. Whatever happens, the session's
 * transaction and settings stay as they were. */
TrCatalog *tr_catalog_read(TrBackend *session, GCancellable *cancel, GError **error);
void tr_catalog_free(TrCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrCatalog, tr_catalog_free)

/* Appends @text as JavaScript's encodeURIComponent() would. */
void tr_catalog_append_encoded(GString *uri, const char *text);
