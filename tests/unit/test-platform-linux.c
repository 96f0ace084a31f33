/* Modes, owners, links, signals and terminals, as Linux has them. */
#define _GNU_SOURCE

#include "platform/child.h"
#include "platform/files.h"
#include "platform/launcher.h"
#include "platform/process.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <termios.h>

static guint
mode_of(const char *path)
{
    GStatBuf status;
    g_assert_no_errno(g_stat(path, &status));
    return status.st_mode & 0777;
}

static void
assert_contents(const char *path, const char *expected)
{
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    g_assert_cmpstr(text, ==, expected);
}

static void
test_modes(void)
{
    g_assert_true(tr_file_replace("usual/file", "1", -1, TR_FILE_KEEP_ACCESS, NULL));
    g_assert_cmpuint(mode_of("usual"), ==, 0755);
    g_assert_cmpuint(mode_of("usual/file"), ==, 0644);
    g_assert_false(tr_file_is_private("usual/file"));

    g_chmod("usual/file", 0660);
    g_assert_true(tr_file_replace("usual/file", "2", -1, TR_FILE_KEEP_ACCESS, NULL));
    g_assert_cmpuint(mode_of("usual/file"), ==, 0660);
    g_assert_true(tr_file_replace("usual/file", "3", -1, TR_FILE_PRIVATE, NULL));
    g_assert_cmpuint(mode_of("usual/file"), ==, 0600);

    g_assert_true(tr_file_replace("usual/a/b/file", "", -1, TR_FILE_PRIVATE, NULL));
    g_assert_cmpuint(mode_of("usual"), ==, 0755);
    g_assert_cmpuint(mode_of("usual/a"), ==, 0700);
    g_assert_cmpuint(mode_of("usual/a/b"), ==, 0700);
}

static void
test_owner(void)
{
    /* Root, as under sudo, can hold a file of someone else's. */
    uid_t owner = getuid() == 0 ? 1234 : getuid();
    gid_t group = getuid() == 0 ? 5678 : getgid();
    GStatBuf status;
    g_file_set_contents("owned", "1", -1, NULL);
    g_assert_no_errno(chown("owned", owner, group));
    g_assert_true(tr_file_replace("owned", "2", -1, TR_FILE_KEEP_ACCESS, NULL));
    g_stat("owned", &status);
    g_assert_cmpuint(status.st_uid, ==, owner);
    g_assert_cmpuint(status.st_gid, ==, group);
}

static void
test_links(void)
{
    g_mkdir("links", 0755);
    g_assert_no_errno(symlink("../dotfiles/real", "links/second"));
    g_assert_no_errno(symlink("second", "links/first"));
    /* The first round creates the file that the links name. */
    for (const char *const *text = (const char *[]){"1", "2", NULL}; *text != NULL; text++) {
        g_assert_true(tr_file_replace("links/first", *text, -1, TR_FILE_KEEP_ACCESS, NULL));
        assert_contents("dotfiles/real", *text);
        g_assert_true(g_file_test("links/first", G_FILE_TEST_IS_SYMLINK));
    }
    g_assert_no_errno(symlink("loop", "loop"));
    g_assert_false(tr_file_replace("loop", "1", -1, TR_FILE_KEEP_ACCESS, NULL));
    g_assert_true(g_file_test("loop", G_FILE_TEST_IS_SYMLINK));
}

static void
test_failed_write_keeps_the_file(void)
{
    struct rlimit before;
    g_assert_true(tr_file_replace("full/file", "old", -1, TR_FILE_KEEP_ACCESS, NULL));
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    gboolean written = tr_file_replace("full/file", "too long", -1, TR_FILE_KEEP_ACCESS, NULL);
    setrlimit(RLIMIT_FSIZE, &before);

    g_assert_false(written);
    assert_contents("full/file", "old");
    g_assert_no_errno(g_unlink("full/file"));
    g_assert_no_errno(g_rmdir("full")); /* no draft is left */
}

static void
test_launcher_environment(void)
{
    g_setenv("HOME", "/home/me", TRUE);
    g_setenv("XDG_CONFIG_HOME", "/home/me/.config/", TRUE);
    g_setenv("XDG_DATA_HOME", "/data", TRUE);
    g_unsetenv("XDG_STATE_HOME");
    g_autofree char *bus =
        g_strdup_printf("DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/%u/bus", getuid());
    g_autoptr(TrLauncher) launcher =
        tr_launcher_new_for(&(TrLauncherFacts){"/app/bin/trestle", .flatpak = TRUE}, NULL);
    g_assert_cmpstrv(launcher->env, ((const char *[]){"XDG_DATA_HOME=/data", bus, NULL}));
}

static gboolean
count_two_stops(gpointer data)
{
    return ++*(guint *)data < 2;
}

static void
test_stop(void)
{
    guint stops = 0;
    tr_platform_on_stop(count_two_stops, &stops);
    for (guint sent = 0; sent < 2; sent++) {
        raise(sent == 0 ? SIGTERM : SIGINT);
        while (stops == sent)
            g_main_context_iteration(NULL, TRUE);
    }
    g_assert_cmpuint(stops, ==, 2);
}

static gboolean
echoes(int terminal)
{
    struct termios settings;
    g_assert_no_errno(tcgetattr(terminal, &settings));
    return (settings.c_lflag & ECHO) != 0;
}

static void
test_password(gconstpointer interrupt)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    g_assert_no_errno(unlockpt(terminal));
    g_autofree char *self = tr_platform_own_path();
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_take_stdin_fd(launcher, open(ptsname(terminal), O_RDWR | O_NOCTTY));
    g_autoptr(GSubprocess) child = g_subprocess_launcher_spawn(launcher, NULL, self, "ask", NULL);

    char prompt;
    g_input_stream_read(g_subprocess_get_stderr_pipe(child), &prompt, 1, NULL, NULL);
    g_assert_false(echoes(terminal));
    if (interrupt)
        g_subprocess_send_signal(child, SIGINT);
    else
        g_assert_cmpint(write(terminal, " pä ss \n", 9), ==, 9);

    g_autofree char *output = NULL;
    g_subprocess_communicate_utf8(child, NULL, NULL, &output, NULL, NULL);
    g_assert_cmpstr(output, ==, interrupt ? "" : "[ pä ss ]");
    g_assert_true(echoes(terminal));
    close(terminal);
}

static void
test_open_url(void)
{
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_setenv("PATH", folder, TRUE);
    g_assert_false(tr_child_open_url("http://127.0.0.1:1/", NULL));

    g_assert_no_errno(mkfifo("opened", 0600));
    g_file_set_contents_full("xdg-open", "#!/bin/sh\necho \"$1\" >opened", -1, 0, 0700, NULL);
    g_assert_true(tr_child_open_url("http://127.0.0.1:1/?a&b#$c", NULL));
    assert_contents("opened", "http://127.0.0.1:1/?a&b#$c\n");
    g_setenv("PATH", path, TRUE);
}

int
main(int argc, char **argv)
{
    if (g_strcmp0(argv[1], "ask") == 0) {
        g_strfreev(tr_platform_init(argc, argv));
        g_autofree char *password = tr_platform_read_password(">", NULL);
        g_print("[%s]", password);
        return 0;
    }

    g_test_init(&argc, &argv, NULL);
    g_autofree char *folder = g_dir_make_tmp("trestle-platform-XXXXXX", NULL);
    g_assert_no_errno(g_chdir(folder));
    umask(022);

    g_test_add_func("/linux/files/modes", test_modes);
    g_test_add_func("/linux/files/owner", test_owner);
    g_test_add_func("/linux/files/links", test_links);
    g_test_add_func("/linux/files/failed-write", test_failed_write_keeps_the_file);
    g_test_add_func("/linux/launcher-environment", test_launcher_environment);
    g_test_add_func("/linux/stop", test_stop);
    g_test_add_data_func("/linux/password/typed", NULL, test_password);
    g_test_add_data_func("/linux/password/interrupted", "yes", test_password);
    g_test_add_func("/linux/open-url", test_open_url);
    return g_test_run();
}
