/* The settings of `trestle web`, from the same variables as ERD Builder Pro's Web App. */
#pragma once

#include <glib.h>

/* The one scope that a token needs. Supabase has no custom scopes. */
#define TR_WEB_SCOPE "email"

/* Never changed once it is read, so any thread may read it. No URL ends in a slash. */
typedef struct {
    char *resource; /* MCP_PUBLIC_URL, which is also the audience of tokens */
    char *origin;   /* its scheme, host and any unusual port */
    char *path;     /* its path, or "/" */
    char *metadata_path;
    char *metadata_url;
    guint16 usual_port; /* to listen on: the URL's own, if no proxy can be in front of it */

    char *issuer;
    gboolean issuer_had_slash; /* at its end, as it was typed */
    char *supabase_auth;       /* the root of Supabase's Auth API, or NULL with another issuer */
    char *supabase_origin;
    char *anon_key; /* public by design: the consent page hands it to browsers */

    char **origins; /* `origin`, then CORS_ORIGINS */
    char *database_url;
    guint pool_size;
    guint calls_a_minute;
} TrWebConfig;

/* @environment is as from g_get_environ(). The error names the variable, and never a secret. */
TrWebConfig *tr_web_config_read(char **environment, GError **error);
void tr_web_config_free(TrWebConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrWebConfig, tr_web_config_free)

/* Whether @url is HTTPS, or HTTP that stays on this machine. */
gboolean tr_web_url_is_safe(const char *url);
/* Whether a Host header names @origin. It may leave the port out, as nginx's $host does. */
gboolean tr_web_host_is(const char *host, const char *origin);
