/* The managed workbench server's entry in a project, with the real Git. */
#include "base/error.h"
#include "clients/project.h"
#include "platform/files.h"

#include <string.h>

typedef struct {
    const TrClient *client;
    char *top;
    char *folder; /* below the top, with a name that Git's patterns must escape */
    char *path;
    TrProjectServer server;
} Project;

/* Runs @script in the project, with its client's file as $1, and gives what it printed. */
static const char *
shell(const Project *project, const char *script)
{
    const char *argv[] = {"sh", "-ec", script, "sh", project->client->project, NULL};
    g_autofree char *out = NULL;
    int status = -1;
    g_assert_true(g_spawn_sync(project->folder, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL,
                               NULL, &out, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
    return g_intern_string(out);
}

static void
set_up(Project *project, gconstpointer id)
{
    project->client = tr_client_lookup(id, NULL);
    project->top = g_dir_make_tmp("trestle-project-XXXXXX", NULL);
    project->folder = g_build_filename(project->top, "app [1] *é", NULL);
    project->path = g_build_filename(project->folder, project->client->project, NULL);
    project->server = (TrProjectServer){project->folder, 7432, "the-token"};
    g_mkdir_with_parents(project->folder, 0700);
    shell(project, "git init -q ..");
}

static void
tear_down(Project *project, gconstpointer id)
{
    shell(project, "rm -r \"${PWD%/*}\"");
    g_free(project->top);
    g_free(project->folder);
    g_free(project->path);
}

static void
write_entry(const Project *project, const char *name)
{
    g_autofree char *text = g_strdup_printf(project->client->format == TR_FORMAT_TOML
                                                ? "[mcp_servers.%s]\nurl = 'theirs'\n"
                                                : "{\"mcpServers\":{\"%s\":{\"url\":\"theirs\"}}}",
                                            name);
    g_assert_true(tr_file_replace(project->path, text, -1, TR_FILE_KEEP_ACCESS, NULL));
}

static void
assert_state(const Project *project, TrEntryState state)
{
    g_autoptr(TrEntryStatus) status = tr_project_status(project->client, &project->server);
    g_assert_cmpstr(tr_entry_state_name(status->state), ==, tr_entry_state_name(state));
}

static void
assert_installs(const Project *project)
{
    g_autoptr(GError) error = NULL;
    tr_project_install(project->client, &project->server, &error);
    g_assert_no_error(error);
    g_assert_true(tr_file_is_private(project->path));
    assert_state(project, TR_ENTRY_INSTALLED);
}

static void
assert_refused(const Project *project, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(tr_project_install(project->client, &project->server, &error));
    g_assert_nonnull(strstr(error->message, words));
    g_assert_cmpstr(shell(project, "grep -rl the-token .. || true"), ==, "");
}

static void
test_life(Project *project, gconstpointer id)
{
    assert_state(project, TR_ENTRY_ABSENT);
    write_entry(project, "other");
    assert_installs(project);
    project->server.port = 7433;
    assert_state(project, TR_ENTRY_DIFFERENT);
    assert_installs(project);
    shell(project, "chmod 644 \"$1\"");
    assert_installs(project);
    g_assert_cmpstr(shell(project, "grep -o 'theirs\\|:743./mcp\\|Bearer the-token' \"$1\""), ==,
                    "theirs\n:7433/mcp\nBearer the-token\n");
    g_assert_cmpstr(shell(project, "git status --porcelain"), ==, "");
    g_assert_cmpstr(shell(project, "sort ../.git/info/exclude | uniq -d"), ==, "");
    shell(project, "echo } >>\"$1\"");
    assert_state(project, TR_ENTRY_INVALID);
}

static void
test_new_file(Project *project, gconstpointer id)
{
    assert_installs(project);
    g_assert_cmpstr(shell(project, "git status --porcelain"), ==, "");
    shell(project, "rm -r ../.git \"$1\"");
    assert_installs(project);
}

static void
test_refusals(Project *project, gconstpointer id)
{
    write_entry(project, TR_PROJECT_ENTRY_NAME);
    assert_refused(project, "managed elsewhere");
    write_entry(project, "other");
    shell(project, "git add \"$1\"");
    assert_refused(project, "Git tracks");
    shell(project, "git rm -q --cached \"$1\"; echo \"!$1\" >.gitignore");
    assert_refused(project, "Git cannot ignore");
    shell(project, "rm .gitignore; echo broken >../.git/HEAD");
    assert_refused(project, "Git could not be asked");
    shell(project, "mv \"$1\" real; ln -s \"$PWD/real\" \"$1\"");
    assert_refused(project, "symbolic link");
}

static void
test_disabled(Project *project, gconstpointer id)
{
    assert_installs(project);
    shell(project, "sed -i s/true/false/ \"$1\"");
    assert_state(project, TR_ENTRY_DISABLED);
    assert_installs(project);
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/project/codex/life", Project, "codex", set_up, test_life, tear_down);
    g_test_add("/project/codex/new", Project, "codex", set_up, test_new_file, tear_down);
    g_test_add("/project/codex/refused", Project, "codex", set_up, test_refusals, tear_down);
    g_test_add("/project/codex/disabled", Project, "codex", set_up, test_disabled, tear_down);
    g_test_add("/project/claude/life", Project, "claude-code", set_up, test_life, tear_down);
    g_test_add("/project/claude/new", Project, "claude-code", set_up, test_new_file, tear_down);
    g_test_add("/project/claude/refused", Project, "claude-code", set_up, test_refusals, tear_down);
    return g_test_run();
}
