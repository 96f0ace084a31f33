#include "clients/git.h"

#include "base/error.h"
#include "platform/child.h"
#include "platform/files.h"

#include <string.h>

/* Git's answer is about the project's own repository, whatever the person's shell points at. */
static const char *const git_env[] = {"GIT_DIR",        "GIT_WORK_TREE",           "GIT_INDEX_FILE",
                                      "GIT_COMMON_DIR", "GIT_CEILING_DIRECTORIES", NULL};

/* Looks for itself: Git fails alike outside a repository and in one that it cannot read. */
static gboolean
is_in_repository(const char *folder)
{
    g_autofree char *mark = g_build_filename(folder, ".git", NULL);
    g_autofree char *parent = g_path_get_dirname(folder);
    return g_file_test(mark, G_FILE_TEST_EXISTS) ||
           (!g_str_equal(parent, folder) && is_in_repository(parent));
}

/* Returns (transfer full) what Git printed, less its last line end. Exit status 1 is allowed only
 * when there is a @yes to set, which tells whether the status was 0. */
static char *
ask_git(const char *folder, const char *const *args, gboolean *yes, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* A repository's own configuration could name a program to run as the monitor. */
    g_strv_builder_add_many(builder, "git", "-C", folder, "-c", "core.fsmonitor=", NULL);
    g_strv_builder_addv(builder, (const char **)args);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    g_autoptr(GError) cause = NULL;
    g_autofree char *out = NULL;
    g_autofree char *complaint = NULL;
    g_autoptr(GSubprocess) git = tr_child_start(
        (const char *const *)argv, git_env,
        G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, TR_CHILD_DEFAULT, &cause);
    if (git != NULL && g_subprocess_communicate_utf8(git, NULL, NULL, &out, &complaint, &cause)) {
        int status = g_subprocess_get_if_exited(git) ? g_subprocess_get_exit_status(git) : -1;
        if (yes != NULL)
            *yes = status == 0;
        if (status == 0 || (status == 1 && yes != NULL))
            return g_strndup(out, strlen(out) - g_str_has_suffix(out, "\n"));
    }
    /* TRANSLATORS: a folder, then Git's or the system's message. */
    return tr_fail_null(error, TR_ERROR_REFUSED,
                        _("%s is in a Git repository, but Git could not be asked to ignore the "
                          "file, so no token was written. Make `git status` work there, then try "
                          "again. The reason was: %s"),
                        folder, cause != NULL ? cause->message : g_strchomp(complaint));
}

static void
append_rule(GString *rules, const char *path, const char *suffix)
{
    g_autoptr(GString) rule = g_string_new("\n/");
    for (; *path != '\0'; path++) {
        if (strchr("*?[] \\", *path) != NULL)
            g_string_append_c(rule, '\\');
        g_string_append_c(rule, *path);
    }
    g_string_append_printf(rule, "%s\n", suffix);

    g_autoptr(GString) known = g_string_new(NULL);
    g_string_printf(known, "\n%s\n", rules->str);
    g_string_replace(known, "\r\n", "\n", 0);
    gboolean ends_line = rules->len == 0 || g_str_has_suffix(rules->str, "\n");
    if (strstr(known->str, rule->str) == NULL)
        g_string_append(rules, rule->str + ends_line);
}

static gboolean
add_rules(const char *folder, const char *file, GError **error)
{
    g_autofree char *prefix =
        ask_git(folder, (const char *[]){"rev-parse", "--show-prefix", NULL}, NULL, error);
    const char *const where[] = {"rev-parse", "--git-path", "info/exclude", NULL};
    g_autofree char *relative = prefix != NULL ? ask_git(folder, where, NULL, error) : NULL;
    if (relative == NULL)
        return FALSE;

    g_autofree char *path = g_canonicalize_filename(relative, folder);
    g_autofree char *before = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_get_contents(path, &before, NULL, error))
        return FALSE;
    g_autoptr(GString) rules = g_string_new(before);
    g_autofree char *from_top = g_strconcat(prefix, file, NULL);
    append_rule(rules, from_top, "");
    append_rule(rules, from_top, TR_FILE_DRAFT_SUFFIX); /* a crash may leave that behind */
    return g_strcmp0(before, rules->str) == 0 ||
           tr_file_replace(path, rules->str, -1, TR_FILE_KEEP_ACCESS, error);
}

gboolean
tr_git_exclude(const char *project, const char *file, GError **error)
{
    /* The file's own folder may be a repository of its own, such as a submodule. */
    g_autofree char *joined = g_build_filename(project, file, NULL);
    g_autofree char *path = tr_file_resolve(joined);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *base = g_path_get_basename(path);
    gboolean has_parent = g_file_test(parent, G_FILE_TEST_IS_DIR);
    g_autofree char *folder = tr_file_resolve(has_parent ? parent : project);
    const char *name = has_parent ? base : file;
    if (!is_in_repository(folder))
        return TRUE;

    g_autofree char *tracked =
        ask_git(folder, (const char *[]){"ls-files", "--", name, NULL}, NULL, error);
    if (tracked == NULL)
        return FALSE;
    if (*tracked != '\0')
        return tr_fail(error, TR_ERROR_REFUSED,
                       _("Git tracks %s, so the token would be committed. Stop tracking it with "
                         "`git rm --cached`, or use `trestle install --workbench`, which needs no "
                         "token."),
                       path);
    if (!add_rules(folder, name, error))
        return FALSE;

    gboolean ignored = FALSE;
    g_autofree char *nothing = ask_git(
        folder, (const char *[]){"check-ignore", "--quiet", "--", name, NULL}, &ignored, error);
    if (nothing == NULL)
        return FALSE;
    return ignored || tr_fail(error, TR_ERROR_REFUSED,
                              _("Git cannot ignore %s, so the token could be committed. Remove the "
                                "rule in .gitignore that brings it back with “!”."),
                              path);
}
