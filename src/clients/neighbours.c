#include "clients/neighbours.h"

#include "base/error.h"
#include "clients/entry.h"
#include "clients/file.h"

typedef struct {
    const char *name;
    const char *const *source;
    GPtrArray *notes;
} Search;

static char *
project_of(const TrTarget *target)
{
    return target->project != NULL ? g_strdup(target->project) : g_get_current_dir();
}

/* Returns (transfer full) the file of the scope that @target is not in; or NULL. */
static char *
other_scope_file(const TrTarget *target)
{
    g_autofree char *project = project_of(target);
    g_autofree char *own = tr_target_path(target, NULL);
    g_autofree char *other = tr_client_file(target->client, target->project ? NULL : project, NULL);
    return g_strcmp0(own, other) != 0 ? g_steal_pointer(&other) : NULL;
}

/* Within one client's files, entries of one name override each other, so only one starts. */
static void
search_table(const Search *search, const TrClient *client, const char *path, const TrNode *table,
             gboolean name_overrides)
{
    for (guint i = 0; tr_node_is(table, TR_NODE_TABLE) && i < tr_node_count(table); i++) {
        const TrNode *entry = tr_node_child(table, i);
        if (tr_entry_is_disabled(entry) ||
            (name_overrides && g_str_equal(entry->key, search->name)))
            continue;
        g_auto(GStrv) argv = tr_entry_argv(client, entry);
        const char *const *source = argv ? tr_launch_find_source((const char *const *)argv) : NULL;
        if (source == NULL || !g_strv_equal(source, search->source))
            continue;
        g_autofree char *name = g_strescape(entry->key, NULL);
        g_ptr_array_add(search->notes,
                        g_strdup_printf(_("The entry “%s” in %s serves the same source, so a "
                                          "client that reads both starts two Trestles. Remove one "
                                          "of the two."),
                                        name, path));
    }
}

static void
search_editor(const Search *search, const TrClient *client, const char *path,
              const TrEditor *editor, const char *const *keys, gboolean name_overrides)
{
    const TrNode *table = NULL;
    if (editor == NULL || !tr_editor_get(editor, keys, &table, NULL))
        return;
    search_table(search, client, path, table, name_overrides);
    if (client->nested_key != NULL)
        search_table(search, client, path, tr_node_get(table, client->nested_key), name_overrides);
}

static void
search_file(const Search *search, const TrClient *client, const char *path, const char *const *keys,
            gboolean name_overrides)
{
    g_autoptr(TrEditor) editor = path ? tr_client_file_open(client, path, keys, NULL) : NULL;
    search_editor(search, client, path, editor, keys, name_overrides);
}

void
tr_neighbours_find_twins(const TrTarget *target, const TrEditor *editor, const char *name,
                         const char *const *argv, GPtrArray *notes)
{
    const TrClient *client = target->client;
    g_autofree char *path = tr_target_path(target, NULL);
    Search search = {name, tr_launch_find_source(argv), notes};
    if (search.source == NULL)
        return;
    const char *const servers[] = {client->servers_key, NULL};
    search_editor(&search, client, path, editor, servers, TRUE);

    g_autofree char *project = project_of(target);
    g_autofree char *other_scope = other_scope_file(target);
    search_file(&search, client, other_scope, servers, TRUE);
    if (client->projects_key != NULL) {
        const char *const local[] = {client->projects_key, project, client->servers_key, NULL};
        search_file(&search, client, target->project != NULL ? other_scope : path, local, TRUE);
    }
    if (client->also_reads != NULL) {
        const TrClient *other = tr_client_lookup(client->also_reads, NULL);
        const char *const others[] = {other->servers_key, NULL};
        g_autofree char *user_file = tr_client_file(other, NULL, NULL);
        g_autofree char *project_file = tr_client_file(other, project, NULL);
        search_file(&search, other, user_file, others, FALSE);
        search_file(&search, other, project_file, others, FALSE);
    }
}

gboolean
tr_neighbours_check_transport(const TrTarget *target, const char *name, gboolean is_http,
                              GError **error)
{
    const TrClient *client = target->client;
    g_autofree char *path = client->merges_scopes ? other_scope_file(target) : NULL;
    g_autoptr(TrEditor) editor = path ? tr_client_file_open(client, path, NULL, NULL) : NULL;
    TrEntryPlace place;
    const TrNode *entry = NULL;
    if (editor == NULL || !tr_client_file_find(client, editor, name, &place, &entry, NULL))
        return TRUE;
    if (is_http ? tr_node_get(entry, "command") == NULL : !tr_entry_is_http(entry))
        return TRUE;
    return tr_fail(error, TR_ERROR_REFUSED,
                   _("%s would merge this entry with “%s” in %s, and fail, because one has a URL "
                     "and the other a command. Rename or remove that entry first."),
                   client->label, name, path);
}

gboolean
tr_neighbours_switch_off(const TrTarget *target, const char *name)
{
    const TrClient *client = target->client;
    if (client->off_list_key == NULL && client->switch_file == NULL)
        return FALSE;
    g_autofree char *user_file = tr_client_file(client, NULL, NULL);
    g_autofree char *folder = g_path_get_dirname(user_file);
    g_autofree char *switch_file = g_build_filename(folder, client->switch_file, NULL);
    g_autofree char *project = project_of(target);
    gboolean is_listed = client->off_list_key != NULL;
    const char *const list_keys[] = {client->projects_key, project, client->off_list_key, NULL};
    const char *const own_keys[] = {name, NULL};
    const char *const *keys = is_listed ? list_keys : own_keys;

    g_autoptr(TrEditor) editor =
        tr_client_file_open(client, is_listed ? user_file : switch_file, keys, NULL);
    const TrNode *node = NULL;
    if (editor == NULL || !tr_editor_get(editor, keys, &node, NULL))
        return FALSE;
    return is_listed ? tr_node_has_item(node, name) : tr_entry_is_disabled(node);
}
