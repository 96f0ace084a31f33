#include "web/environment.h"

#include "base/error.h"
#include "base/json-reader.h"
#include "web/jwt.h"

#include <string.h>

#define USUAL_PORT 3102
#define USUAL_POOL_SIZE 10
#define USUAL_CALLS_A_MINUTE 600

/* Returns (transfer full) the value without the spaces and quotes that an .env file can leave on
 * it, or NULL when there is none. */
static char *
read_variable(char **environment, const char *name)
{
    const char *value = g_environ_getenv(environment, name);
    g_autofree char *text = g_strstrip(g_strdup(value != NULL ? value : ""));
    gsize length = strlen(text);
    gsize quotes = length >= 2 && strchr("\"'", *text) != NULL && text[length - 1] == *text ? 1 : 0;
    return length > 2 * quotes ? g_strndup(text + quotes, length - 2 * quotes) : NULL;
}

/* The Web App also takes these under the names that its browser code sees. */
static char *
read_supabase_variable(char **environment, const char *name)
{
    g_autofree char *other = g_strconcat("VITE_", name, NULL);
    char *value = read_variable(environment, name);
    return value != NULL ? value : read_variable(environment, other);
}

/* Returns NULL unless it is an http or https URL that is fit to stand in a header. */
static GUri *
parse_url(const char *url)
{
    for (const char *at = url; *at != '\0'; at++) {
        if (!g_ascii_isgraph(*at) || strchr("\"\\<>", *at) != NULL)
            return NULL;
    }
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (uri == NULL || g_uri_get_host(uri) == NULL || *g_uri_get_host(uri) == '\0' ||
        g_uri_get_userinfo(uri) != NULL ||
        !g_strv_contains((const char *const[]){"http", "https", NULL}, g_uri_get_scheme(uri)))
        return NULL;
    return g_steal_pointer(&uri);
}

static gboolean
is_https(GUri *uri)
{
    return g_str_equal(g_uri_get_scheme(uri), "https");
}

gboolean
tr_web_url_is_safe(const char *url)
{
    g_autoptr(GUri) uri = parse_url(url);
    g_autofree char *host = uri != NULL ? g_ascii_strdown(g_uri_get_host(uri), -1) : NULL;
    return uri != NULL &&
           (is_https(uri) ||
            g_strv_contains((const char *const[]){"localhost", "127.0.0.1", "::1", NULL}, host));
}

/* Returns (transfer full) the origin as a browser writes it. @url has been checked. */
static char *
origin_of(const char *url)
{
    g_autoptr(GUri) uri = parse_url(url);
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    int port = g_uri_get_port(uri) == (is_https(uri) ? 443 : 80) ? -1 : g_uri_get_port(uri);
    return g_uri_join(G_URI_FLAGS_NONE, g_uri_get_scheme(uri), NULL, host, port, "", NULL, NULL);
}

gboolean
tr_web_host_is(const char *host, const char *origin)
{
    const char *own = strstr(origin, "//") + 2;
    const char *colon = strrchr(own, ':');
    gboolean has_port = colon != NULL && strchr(colon, ']') == NULL;
    gsize length = has_port ? (gsize)(colon - own) : strlen(own);
    const char *port = has_port ? colon : g_str_has_prefix(origin, "https") ? ":443" : ":80";
    return host != NULL && g_ascii_strncasecmp(host, own, length) == 0 &&
           (host[length] == '\0' || g_str_equal(host + length, port));
}

/* Returns (transfer full) @url as clients will spell it. It is not quoted in an error, in case a
 * URL with a password was put in the wrong variable. */
static char *
clean_url(const char *name, const char *url, GError **error)
{
    g_autoptr(GUri) uri = parse_url(url);
    if (uri == NULL || g_uri_get_query(uri) != NULL || g_uri_get_fragment(uri) != NULL)
        return tr_fail_null(error, TR_ERROR_INVALID,
                            _("%s must be a whole URL that starts with https://, in ASCII, with no "
                              "user name, space, query or fragment."),
                            name);
    if (!tr_web_url_is_safe(url))
        return tr_fail_null(error, TR_ERROR_INVALID,
                            _("%s must use https. Plain http is taken only for localhost, "
                              "127.0.0.1 and [::1]."),
                            name);
    g_autofree char *origin = origin_of(url);
    char *clean = g_strconcat(origin, g_uri_get_path(uri), NULL);
    while (g_str_has_suffix(clean, "/"))
        clean[strlen(clean) - 1] = '\0';
    return clean;
}

static gboolean
read_resource(TrWebConfig *config, char **environment, GError **error)
{
    g_autofree char *url = read_variable(environment, "MCP_PUBLIC_URL");
    if (url == NULL)
        return tr_fail(error, TR_ERROR_INVALID,
                       _("Web MCP is off. Set MCP_PUBLIC_URL to the endpoint's public address, "
                         "such as https://app.example.com/api/mcp."));
    config->resource = clean_url("MCP_PUBLIC_URL", url, error);
    if (config->resource == NULL)
        return FALSE;
    config->origin = origin_of(config->resource);
    const char *path = config->resource + strlen(config->origin);
    if (g_str_equal(path, "/healthz") || g_str_has_prefix(path, "/oauth/consent"))
        return tr_fail(error, TR_ERROR_INVALID,
                       _("MCP_PUBLIC_URL cannot use the path %s, which has another job. Use a path "
                         "such as /api/mcp."),
                       path);
    config->path = g_strdup(*path != '\0' ? path : "/");
    config->metadata_path = g_strconcat("/.well-known/oauth-protected-resource", path, NULL);
    config->metadata_url = g_strconcat(config->origin, config->metadata_path, NULL);
    g_autoptr(GUri) uri = parse_url(config->resource);
    config->usual_port =
        (guint16)(!is_https(uri) && g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : USUAL_PORT);
    return TRUE;
}

static gboolean
is_secret_key(const char *key)
{
    g_autoptr(TrJwt) jwt = tr_jwt_parse(key, NULL);
    return g_str_has_prefix(key, "sb_secret_") ||
           (jwt != NULL && !g_strcmp0(tr_json_get_string(jwt->claims, "role"), "service_role"));
}

static gboolean
read_supabase(TrWebConfig *config, char **environment, const char *url, GError **error)
{
    g_autofree char *root = clean_url("SUPABASE_URL", url, error);
    if (root == NULL)
        return FALSE;
    config->supabase_auth = g_strconcat(root, "/auth/v1", NULL);
    config->supabase_origin = origin_of(root);
    config->anon_key = read_supabase_variable(environment, "SUPABASE_ANON_KEY");
    if (config->anon_key == NULL || strpbrk(config->anon_key, " \t\r\n") != NULL)
        return tr_fail(error, TR_ERROR_INVALID,
                       _("SUPABASE_URL needs SUPABASE_ANON_KEY. Set it to the project's anon or "
                         "publishable key, on one line."));
    if (is_secret_key(config->anon_key))
        return tr_fail(error, TR_ERROR_INVALID,
                       _("SUPABASE_ANON_KEY holds a secret key, which the consent page would show "
                         "to everyone. Set it to the project's anon or publishable key."));
    return TRUE;
}

static gboolean
read_issuer(TrWebConfig *config, char **environment, GError **error)
{
    g_autofree char *supabase = read_supabase_variable(environment, "SUPABASE_URL");
    g_autofree char *issuer = read_variable(environment, "MCP_AUTH_ISSUER_URL");
    if (supabase == NULL && issuer == NULL)
        return tr_fail(error, TR_ERROR_INVALID,
                       _("No issuer of tokens is set. Set SUPABASE_URL with SUPABASE_ANON_KEY, or "
                         "MCP_AUTH_ISSUER_URL for another OAuth 2.1 server."));
    if (supabase != NULL && !read_supabase(config, environment, supabase, error))
        return FALSE;
    config->issuer = issuer != NULL ? clean_url("MCP_AUTH_ISSUER_URL", issuer, error)
                                    : g_strdup(config->supabase_auth);
    config->issuer_had_slash = supabase == NULL && g_str_has_suffix(issuer, "/");
    return config->issuer != NULL;
}

static gboolean
read_origins(TrWebConfig *config, char **environment, GError **error)
{
    g_autofree char *list = read_variable(environment, "CORS_ORIGINS");
    g_auto(GStrv) urls = g_strsplit(list != NULL ? list : "", ",", -1);
    config->origins = g_new0(char *, g_strv_length(urls) + 2);
    config->origins[0] = g_strdup(config->origin);
    for (guint i = 0, count = 1; urls[i] != NULL; i++) {
        if (*g_strstrip(urls[i]) == '\0')
            continue;
        g_autoptr(GUri) uri = parse_url(urls[i]);
        if (uri == NULL || strchr(urls[i], '*') != NULL)
            return tr_fail(error, TR_ERROR_INVALID,
                           _("Item %u of CORS_ORIGINS is not an origin. List whole ones, such as "
                             "https://app.example.com, between commas and without wildcards."),
                           i + 1);
        config->origins[count++] = origin_of(urls[i]);
    }
    return TRUE;
}

static gboolean
read_database(TrWebConfig *config, char **environment, GError **error)
{
    config->database_url = read_variable(environment, "DATABASE_URL");
    const char *scheme = config->database_url ? g_uri_peek_scheme(config->database_url) : NULL;
    if (g_strcmp0(scheme, "postgres") != 0 && g_strcmp0(scheme, "postgresql") != 0)
        return tr_fail(error, TR_ERROR_INVALID,
                       _("Set DATABASE_URL to the Web App's postgresql:// URL. Web MCP never "
                         "serves a Desktop or CLI workspace."));
    /* Prisma would follow this parameter, and the app would then use other tables than ours. */
    if (g_regex_match_simple("[?&]schema=(?!public(&|$))", config->database_url, 0, 0))
        return tr_fail(error, TR_ERROR_INVALID,
                       _("Trestle does not follow the schema parameter of DATABASE_URL. Remove it, "
                         "and name the schema with ALTER ROLE ... SET search_path."));
    return TRUE;
}

static gboolean
read_count(char **environment, const char *name, guint most, guint *count, GError **error)
{
    g_autofree char *text = read_variable(environment, name);
    guint64 value = *count;
    if (text != NULL && !g_ascii_string_to_unsigned(text, 10, 1, most, &value, NULL))
        return tr_fail(error, TR_ERROR_INVALID, _("%s must be a whole number from 1 to %u."), name,
                       most);
    *count = (guint)value;
    return TRUE;
}

TrWebConfig *
tr_web_config_read(char **environment, GError **error)
{
    g_autoptr(TrWebConfig) config = g_new0(TrWebConfig, 1);
    config->pool_size = USUAL_POOL_SIZE;
    config->calls_a_minute = USUAL_CALLS_A_MINUTE;
    if (!read_resource(config, environment, error) || !read_database(config, environment, error) ||
        !read_issuer(config, environment, error) || !read_origins(config, environment, error) ||
        !read_count(environment, "TRESTLE_POOL_SIZE", 100, &config->pool_size, error) ||
        !read_count(environment, "TRESTLE_RATE_LIMIT", 100000000, &config->calls_a_minute, error))
        return NULL;
    return g_steal_pointer(&config);
}

void
tr_web_config_free(TrWebConfig *config)
{
    g_free(config->resource);
    g_free(config->origin);
    g_free(config->path);
    g_free(config->metadata_path);
    g_free(config->metadata_url);
    g_free(config->issuer);
    g_free(config->supabase_auth);
    g_free(config->supabase_origin);
    g_free(config->anon_key);
    g_strfreev(config->origins);
    g_free(config->database_url);
    g_free(config);
}
