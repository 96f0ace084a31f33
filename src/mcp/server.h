/* A server is a list of toolsets. It is built on one thread, and only read after that. */
#pragma once

#include "mcp/tool.h"

typedef struct TrServer TrServer;

TrServer *tr_server_new(const char *name, const char *instructions);
void tr_server_free(TrServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrServer, tr_server_free)

/* Each call gets @shared. @free_shared, if any, runs when the server is freed, last added first. */
void tr_server_add(TrServer *server, const TrToolset *toolset, gpointer shared,
                   GDestroyNotify free_shared);

typedef struct {
    const TrToolset *toolset;
    gpointer shared;
    GDestroyNotify free_shared;
} TrServed;

struct TrServer {
    char *name;
    char *instructions;
    GArray *served; /* of TrServed */
};

/* Returns the tool of that name and sets @index, if given, to its place in `served`; or NULL. */
const TrTool *tr_server_find_tool(const TrServer *server, const char *name, guint *index);

/* Returns (transfer container) every tool, in the order listed to clients. */
GPtrArray *tr_server_list_tools(const TrServer *server);
