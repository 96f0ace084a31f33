#include "clients/install.h"

#include "base/error.h"
#include "clients/entry.h"
#include "clients/file.h"
#include "clients/neighbours.h"
#include "clients/preview.h"

#include <string.h>

void
tr_change_free(TrChange *change)
{
    if (change == NULL)
        return;
    g_free(change->path);
    g_free(change->preview);
    g_ptr_array_unref(change->notes);
    g_free(change->backup);
    tr_editor_free(change->editor);
    g_free(change);
}

static gboolean
has_our_entry(const TrClient *client, const char *path)
{
    g_autoptr(TrEditor) editor = tr_client_file_open(client, path, NULL, NULL);
    TrEntryPlace place;
    const TrNode *entry = NULL;
    for (const char *const *name = tr_launch_entry_names; editor != NULL && *name != NULL; name++)
        if (tr_client_file_find(client, editor, *name, &place, &entry, NULL) && entry != NULL)
            return TRUE;
    return FALSE;
}

char *
tr_target_path(const TrTarget *target, GError **error)
{
    if (target->file != NULL)
        return g_canonicalize_filename(target->file, NULL);
    g_autofree char *path = tr_client_file(target->client, target->project, error);
    if (path == NULL || !g_str_has_suffix(path, ".jsonc") || has_our_entry(target->client, path))
        return g_steal_pointer(&path);
    /* The client reads NAME.json too, so an entry from before there was a NAME.jsonc still runs. */
    g_autofree char *json = g_strndup(path, strlen(path) - 1);
    return g_strdup(has_our_entry(target->client, json) ? json : path);
}

/* Opens the file, and finds the entry @name in it. */
static TrChange *
begin(const TrTarget *target, const char *name, TrEntryPlace *place, const TrNode **entry,
      GError **error)
{
    g_autoptr(TrChange) change = g_new0(TrChange, 1);
    change->notes = g_ptr_array_new_with_free_func(g_free);
    change->path = tr_target_path(target, error);
    if (change->path == NULL)
        return NULL;
    /* Clients go on to keep their own secrets in the user's file. */
    change->makes_private =
        target->project == NULL && !g_file_test(change->path, G_FILE_TEST_EXISTS);
    change->editor = tr_client_file_open(target->client, change->path, NULL, error);
    if (change->editor == NULL ||
        !tr_client_file_find(target->client, change->editor, name, place, entry, error))
        return NULL;
    return g_steal_pointer(&change);
}

/* Makes the edit in memory. That ends the life of @before. */
static gboolean
finish(TrChange *change, const TrClient *client, const TrLaunch *launch, const TrEntryPlace *place,
       const TrNode *before, const TrNode *after, GError **error)
{
    g_autoptr(TrNode) shown_before = before ? tr_entry_mask(client, before, launch) : NULL;
    g_autoptr(TrNode) shown_after = after ? tr_entry_mask(client, after, launch) : NULL;
    change->preview = tr_preview_change(client, shown_before, shown_after);
    if (after == NULL)
        change->kind = before != NULL ? TR_CHANGE_REMOVE : TR_CHANGE_NONE;
    else if (before == NULL)
        change->kind = TR_CHANGE_ADD;
    else
        change->kind = tr_node_equal(before, after) ? TR_CHANGE_NONE : TR_CHANGE_UPDATE;

    if (client->rewrites_file && change->kind != TR_CHANGE_NONE)
        g_ptr_array_add(
            change->notes,
            g_strdup_printf(_("%s rewrites this file while it runs, which may undo the "
                              "change. Quit it first, and check with `trestle status`."),
                            client->label));
    return tr_editor_put(change->editor, place->keys, after, error);
}

TrChange *
tr_change_plan_install(const TrTarget *target, const TrLaunch *launch, GError **error)
{
    const TrClient *client = target->client;
    TrEntryPlace place;
    const TrNode *current = NULL;
    g_autoptr(TrChange) change = begin(target, launch->name, &place, &current, error);
    if (change == NULL || !tr_neighbours_check_transport(target, launch->name, FALSE, error))
        return NULL;
    g_autoptr(TrNode) entry = tr_entry_build(client, launch, current, error);
    if (entry == NULL)
        return NULL;

    tr_entry_advise(client, launch, entry, change->notes);
    if (tr_entry_is_disabled(entry) || tr_neighbours_switch_off(target, launch->name))
        g_ptr_array_add(change->notes,
                        g_strdup_printf(_("The entry is switched off. Switch it on in %s, or in "
                                          "that file."),
                                        client->label));
    else
        tr_neighbours_find_twins(target, change->editor, launch->name,
                                 (const char *const *)launch->argv, change->notes);
    if (!finish(change, client, launch, &place, current, entry, error))
        return NULL;
    return g_steal_pointer(&change);
}

TrChange *
tr_change_plan_removal(const TrTarget *target, const char *name, GError **error)
{
    TrEntryPlace place;
    const TrNode *current = NULL;
    g_autoptr(TrChange) change = begin(target, name, &place, &current, error);
    if (change == NULL || !finish(change, target->client, NULL, &place, current, NULL, error))
        return NULL;
    return g_steal_pointer(&change);
}

gboolean
tr_change_apply(TrChange *change, GError **error)
{
    TrFileAccess access = change->makes_private ? TR_FILE_PRIVATE : TR_FILE_KEEP_ACCESS;
    return change->kind == TR_CHANGE_NONE ||
           tr_client_file_save(change->editor, change->path, access, &change->backup, error);
}
