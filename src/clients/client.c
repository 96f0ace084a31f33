/* Finds a client, and its files. */
#include "clients/client.h"

#include "base/error.h"
#include "base/text.h"
#include "base/variable.h"

const TrClient *
tr_client_lookup(const char *id, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const TrClient *client = tr_clients; client->id != NULL; client++) {
        if (id != NULL && g_ascii_strcasecmp(id, client->id) == 0)
            return client;
        g_strv_builder_add(builder, client->id);
    }
    g_auto(GStrv) ids = g_strv_builder_end(builder);
    g_autofree char *nearest = id ? tr_text_nearest(id, (const char *const *)ids, 2) : NULL;
    if (nearest != NULL)
        return tr_fail_null(error, TR_ERROR_USAGE,
                            _("There is no such client. The nearest names are: %s."), nearest);
    g_autofree char *all = g_strjoinv(", ", ids);
    return tr_fail_null(error, TR_ERROR_USAGE, _("Name one of these clients: %s."), all);
}

gboolean
tr_client_has_file(const TrClient *client, gboolean project)
{
    return project ? client->project != NULL : client->paste_into == NULL;
}

static const TrClientPath *
user_path(const TrClient *client, TrOs os)
{
    return &client->user[client->user[os].path != NULL ? os : TR_OS_LINUX];
}

/* Windows redirects a packaged app's %APPDATA% into its package's folder. The same test serves a
 * person who runs Trestle elsewhere with LOCALAPPDATA set, as under WSL or Wine. */
static char *
find_packaged_file(const TrClient *client)
{
    const char *local = g_getenv("LOCALAPPDATA");
    if (client->windows_package == NULL || local == NULL)
        return NULL;
    g_autofree char *packages = g_build_filename(local, "Packages", NULL);
    g_autoptr(GDir) folder = g_dir_open(packages, 0, NULL);
    g_autofree char *found = NULL;
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        if (!g_str_has_prefix(name, client->windows_package))
            continue;
        g_free(found);
        found = g_build_filename(packages, name, "LocalCache", "Roaming",
                                 user_path(client, TR_OS_WINDOWS)->path, NULL);
        if (g_file_test(found, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&found);
    }
    /* An app that was upgraded to the package goes on using the file that it had before. */
    const TrClientPath *usual = user_path(client, TR_OS_RUNNING);
    g_autofree char *former = tr_folder_path(usual->folder, usual->path, NULL);
    return g_file_test(former, G_FILE_TEST_EXISTS) ? NULL : g_steal_pointer(&found);
}

static char *
find_user_file(const TrClient *client)
{
    for (const TrClientOverride *override = client->overrides; override->variable; override++) {
        const char *value = tr_variable_get(override->variable, NULL);
        if (value != NULL)
            return g_build_filename(value, override->path, NULL);
    }
    char *packaged = find_packaged_file(client);
    const TrClientPath *usual = user_path(client, TR_OS_RUNNING);
    return packaged != NULL ? packaged : tr_folder_path(usual->folder, usual->path, NULL);
}

char *
tr_client_file(const TrClient *client, const char *project, GError **error)
{
    if (!tr_client_has_file(client, FALSE))
        return tr_fail_null(error, TR_ERROR_USAGE,
                            _("%s has no file that Trestle can edit. `trestle config %s` prints "
                              "what to paste."),
                            client->label, client->id);
    if (!tr_client_has_file(client, project != NULL))
        return tr_fail_null(error, TR_ERROR_USAGE,
                            _("%s reads no file in a project. Leave out --project."),
                            client->label);

    g_autofree char *path =
        project ? g_build_filename(project, client->project, NULL) : find_user_file(client);
    g_autofree char *jsonc = g_strconcat(path, "c", NULL);
    gboolean use_jsonc = client->prefers_jsonc && g_file_test(jsonc, G_FILE_TEST_EXISTS);
    return g_canonicalize_filename(use_jsonc ? jsonc : path, NULL);
}

gboolean
tr_client_is_found(const TrClient *client)
{
    if (client->user[TR_OS_LINUX].path == NULL)
        return FALSE;
    g_autofree char *file = find_user_file(client);
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *home = tr_folder_path(TR_FOLDER_HOME, NULL);
    if (g_file_test(g_str_equal(folder, home) ? file : folder, G_FILE_TEST_EXISTS))
        return TRUE;
    g_autofree char *sign = g_build_filename(home, client->home_sign, NULL);
    if (client->home_sign != NULL && g_file_test(sign, G_FILE_TEST_EXISTS))
        return TRUE;
    g_autofree char *program = client->program ? g_find_program_in_path(client->program) : NULL;
    return program != NULL;
}

static char *
describe_user_file(const TrClient *client, TrOs os)
{
    if (os == TR_OS_RUNNING)
        return tr_client_file(client, NULL, NULL);
    const TrClientPath *usual = user_path(client, os);
    g_autofree char *folder = tr_folder_describe(usual->folder, os);
    gboolean packaged = os == TR_OS_WINDOWS && client->windows_package != NULL;
    char *path = packaged ? g_strconcat("%LOCALAPPDATA%/Packages/", client->windows_package,
                                        "*/LocalCache/Roaming/", usual->path, NULL)
                          : g_strconcat(folder, "/", usual->path, NULL);
    return os == TR_OS_WINDOWS ? g_strdelimit(path, "/", '\\') : path;
}

char *
tr_client_paste_hint(const TrClient *client, TrOs os)
{
    if (client->paste_into != NULL)
        return g_strdup(_(client->paste_into));
    g_autofree char *path = describe_user_file(client, os);
    if (client->project != NULL)
        return g_strdup_printf(_("Add this to %s, or to %s in a project."), path, client->project);
    return g_strdup_printf(_("Add this to %s."), path);
}
