/* The part of a document that a revision keeps and a restore brings back. */
#pragma once

#include "workspace/content/erd.h"

typedef struct {
    const TrKind *kind;
    char *title;
    char *body; /* a Note's HTML, the JSON of a Flowchart or Drawing, or an ERD's DBML */
    char *project_id;
    TrErd *erd; /* ERDs only, like the viewport */
    double viewport_x, viewport_y, viewport_zoom;
} TrContent;

void tr_content_clear(TrContent *content);

/* Writes the members of its snapshot into the open object, but for `project_id`. For a result,
 * embedded files give way to their size. */
void tr_content_write_members(const TrContent *content, gboolean for_result, GString *out);
/* Writes the whole snapshot. */
void tr_content_write_snapshot(const TrContent *content, gboolean for_result, GString *out,
                               const char *key);
/* Writes the body for a result. */
void tr_content_write_body(const TrContent *content, GString *out, const char *key);

/* What the `changes` of a revision say. */
typedef struct {
    TrContent content;
    const char *source; /* "autosave", "manual", "mcp" or "restore" */
    const char *fault;  /* NULL, or a sentence that says why it cannot be restored */
} TrSnapshot;

/* Takes any text, in each form that the app has written. What is missing gets its default. */
void tr_snapshot_read(TrSnapshot *snapshot, const TrKind *kind, const char *changes);
void tr_snapshot_clear(TrSnapshot *snapshot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrSnapshot, tr_snapshot_clear)

/* Returns (transfer full) the `changes` for a new revision. @restored_from may be NULL. */
char *tr_snapshot_to_changes(const TrContent *content, const char *source,
                             const char *restored_from);
