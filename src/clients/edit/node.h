/* One tree for JSON, TOML and YAML. A parsed node knows its bytes, so that an editor can change
 * those and no others. */
#pragma once

#include <glib.h>

typedef enum {
    TR_NODE_NULL,
    TR_NODE_STRING,
    TR_NODE_LITERAL, /* a boolean, number or date, as text */
    TR_NODE_OPAQUE,  /* valid, but not read: a YAML alias, or JSON that is of no interest */
    TR_NODE_ARRAY,
    TR_NODE_TABLE,
} TrNodeKind;

typedef enum {
    TR_FORM_INLINE,   /* one run of bytes: a scalar, or a collection in brackets */
    TR_FORM_BLOCK,    /* lines: a YAML block, or what follows a TOML header */
    TR_FORM_DOTTED,   /* TOML: made by dotted keys */
    TR_FORM_IMPLICIT, /* has no bytes of its own: a parent in a TOML header, or a blank file */
} TrNodeForm;

typedef struct TrNode TrNode;
struct TrNode {
    TrNodeKind kind;
    TrNodeForm form;
    char *key;
    char *text;
    TrNode *parent;
    GPtrArray *children; /* NULL until there is one */
    GHashTable *by_key;

    gsize start;   /* of the key, or of the TOML header */
    gsize key_end; /* YAML only */
    gsize value;
    gsize end;
    gsize comma; /* of the comma after a member in braces, or 0 */

    guint repeated : 1; /* its table has this key twice */
    guint fixed : 1;    /* spelt in a way that is not safe to edit */
    guint guarded : 1;  /* a string to be written with "{" as an escape */
};

#define TR_NODE_MAX_DEPTH 256

/* @key and @text are copied, and may be NULL. */
TrNode *tr_node_new(TrNodeKind kind, const char *key, const char *text);
/* The copy has no parent and no byte positions. */
TrNode *tr_node_copy(const TrNode *node);
void tr_node_free(TrNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrNode, tr_node_free)

/* These three take @child and return it. tr_node_put() replaces a member that has its key. */
TrNode *tr_node_append(TrNode *parent, TrNode *child);
TrNode *tr_node_put(TrNode *table, TrNode *child);
TrNode *tr_node_put_string(TrNode *table, const char *key, const char *text);
void tr_node_drop(TrNode *table, const char *key);

/* These accept NULL and nodes of any kind. */
guint tr_node_count(const TrNode *node);
TrNode *tr_node_get(const TrNode *table, const char *key);
const char *tr_node_get_string(const TrNode *table, const char *key);
gboolean tr_node_is(const TrNode *node, TrNodeKind kind);
gboolean tr_node_is_literal(const TrNode *node, const char *text);
gboolean tr_node_has_item(const TrNode *array, const char *text);

TrNode *tr_node_child(const TrNode *node, guint index);
/* The number of nodes above it. */
guint tr_node_depth(const TrNode *node);

/* Whether the two mean the same. Order of members does not count, and a table with nothing in it
 * is the same as null or as no member. */
gboolean tr_node_equal(const TrNode *a, const TrNode *b);
