/* The AI clients that Trestle knows. Clients change often, so every fact about one is in its row
 * of the table in table.c. */
#pragma once

#include "clients/edit/node.h"
#include "platform/folders.h"

typedef enum {
    TR_FORMAT_JSON,
    TR_FORMAT_TOML,
    TR_FORMAT_YAML,
} TrFormat;

/* What a client accepts beyond strict JSON. */
typedef enum {
    TR_JSON_COMMENTS = 1 << 0,
    TR_JSON_TRAILING_COMMAS = 1 << 1,
    TR_JSON_BOM = 1 << 2,
    TR_JSON_LENIENT = TR_JSON_COMMENTS | TR_JSON_TRAILING_COMMAS | TR_JSON_BOM,
} TrJsonLeniency;

/* Which of the person's environment variables reach a server that the client starts. */
typedef enum {
    TR_PASSES_UNKNOWN,
    TR_PASSES_ALL,
    TR_PASSES_LISTED,     /* those named in the entry's env_vars */
    TR_PASSES_REFERENCED, /* those that a value in the entry's environment refers to */
} TrPasses;

typedef struct {
    TrFolder folder;
    const char *path;
} TrClientPath;

typedef struct {
    const char *variable;
    const char *path; /* below the variable's value; "" when that is the file itself */
} TrClientOverride;

/* A member of a new entry, which the person may then change. */
typedef struct {
    const char *key;
    TrNodeKind kind;
    const char *text; /* for an array, its one string */
} TrClientDefault;

typedef struct {
    const char *id;    /* as typed on the command line */
    const char *label; /* the product's name */

    TrClientPath user[3];          /* by TrOs; a system without a path has that of Linux */
    TrClientOverride overrides[4]; /* the first variable that is set wins */
    const char *windows_package;   /* the start of the name of a packaged app's folder */
    const char *project;           /* below the project's folder, or NULL */
    const char *home_sign;         /* a folder in the home folder that shows it is installed */
    const char *program;           /* on the PATH where it is installed */
    const char *paste_into;        /* for a client without a file; not yet translated */
    gboolean prefers_jsonc;        /* NAME.jsonc is read before NAME.json */
    gboolean rewrites_file;        /* it must not run during an edit */
    gboolean merges_scopes;        /* one name in the user and project files makes one entry */
    gboolean has_dialog;           /* it has a form with Name, Transport, Command and Args */

    TrFormat format;
    TrJsonLeniency leniency;
    const char *servers_key;
    const char *nested_key;   /* servers may also stand in this member of that table */
    const char *projects_key; /* the user file has servers for each project folder in here */
    const char *off_list_key; /* beside those, it lists the names that are switched off there */
    const char *switch_file;  /* beside the user file: NAME.enabled for each server */
    const char *also_reads;   /* the id of a client whose files it starts servers from too */

    const char *type;        /* the value of "type" for stdio, or NULL */
    const char *type_alias;  /* another value that means the same */
    const char *command_key; /* "command" unless given */
    const char *env_key;     /* "env" unless given */
    gboolean args_in_command;
    gboolean has_name;               /* the entry repeats its name */
    const TrClientDefault *defaults; /* ends with a NULL key */

    const char *reference; /* for TR_PASSES_REFERENCED: what stands between this and "}" */
    const char *withholds; /* a pattern for names that TR_PASSES_ALL leaves out */
    const char *expands;   /* a pattern for text that the client would replace in a value */
    gboolean expands_raw;  /* it does so before parsing, so an escape prevents it */
    TrPasses passes;

    const char *add_command; /* with the words NAME, ENV, COMMAND, ARGS and JSON; or NULL */
} TrClient;

/* Ends with a row whose id is NULL. */
extern const TrClient tr_clients[];

/* Takes any letter case. Fails with TR_ERROR_USAGE, and suggests a name. */
const TrClient *tr_client_lookup(const char *id, GError **error);

/* Whether the client has a file that Trestle can edit; at user scope when @project is FALSE. */
gboolean tr_client_has_file(const TrClient *client, gboolean project);

/* Whether this machine shows a sign of the client: its file, its folder or its program. */
gboolean tr_client_is_found(const TrClient *client);

/* Returns (transfer full) the file that the client reads for the folder @project, or for the user
 * when that is NULL. It need not exist. Fails with TR_ERROR_USAGE when the client has none. */
char *tr_client_file(const TrClient *client, const char *project, GError **error);

/* Returns (transfer full) a sentence that says where an entry goes on @os. */
char *tr_client_paste_hint(const TrClient *client, TrOs os);
