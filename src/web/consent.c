#include "web/consent.h"

#include "base/json-writer.h"
#include "base/resource.h"

typedef struct {
    const char *path;
    const char *type;
    const char *resource; /* NULL for the settings */
} File;

/* All are below one path, so that a proxy needs one rule for them. */
static const File files[] = {
    {"/oauth/consent", "text/html; charset=utf-8", "web/consent.html"},
    {"/oauth/consent/consent.js", "text/javascript; charset=utf-8", "web/consent.js"},
    {"/oauth/consent/style.css", "text/css; charset=utf-8", "pages/style.css"},
    {"/oauth/consent/settings.json", "application/json", NULL},
};

static const File *
find_file(const char *path)
{
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        if (g_str_equal(files[i].path, path))
            return &files[i];
    }
    return NULL;
}

gboolean
tr_consent_has(const char *path)
{
    return find_file(path) != NULL;
}

void
tr_consent_serve(TrHttpRequest *request, const TrWebConfig *config)
{
    g_autofree char *policy = g_strdup_printf(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
        "connect-src 'self' %s; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
        config->supabase_origin);
    tr_http_add_header(request, "Content-Security-Policy", policy);
    tr_http_add_header(request, "X-Frame-Options", "DENY");
    tr_http_add_header(request, "Referrer-Policy", "strict-origin");

    const File *file = find_file(request->path);
    if (file->resource != NULL) {
        tr_http_reply(request, 200, file->type, tr_resource_text(file->resource), -1);
        return;
    }
    g_autoptr(GString) settings = g_string_new(NULL);
    tr_json_begin_object(settings, NULL);
    tr_json_string(settings, "auth", config->supabase_auth);
    tr_json_string(settings, "anonKey", config->anon_key);
    tr_json_end_object(settings);
    tr_http_reply(request, 200, file->type, settings->str, (gssize)settings->len);
}
