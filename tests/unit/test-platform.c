/* What holds on every system. The .msi's tests run this under Wine. */
#include "base/error.h"
#include "platform/child.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/launcher.h"
#include "platform/libraries.h"
#include "platform/process.h"

#include <glib/gstdio.h>
#include <string.h>

static char *home;

static char *
contents_of(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void
test_os_names(void)
{
    g_autoptr(GError) error = NULL;
    TrOs os;
    g_assert_true(tr_os_parse("macOS", &os, NULL));
    g_assert_cmpint(os, ==, TR_OS_MACOS);
    g_assert_false(tr_os_parse("beos", &os, &error));
    g_assert_error(error, TR_ERROR, TR_ERROR_USAGE);
}

static void
test_folders_described(void)
{
    static const struct {
        TrFolder folder;
        TrOs os;
        const char *text;
    } rows[] = {
        {TR_FOLDER_HOME, TR_OS_LINUX, "~"},
        {TR_FOLDER_HOME, TR_OS_WINDOWS, "%USERPROFILE%"},
        {TR_FOLDER_DATA, TR_OS_LINUX, "~/.local/share"},
        {TR_FOLDER_DATA, TR_OS_MACOS, "~/Library/Application Support"},
        {TR_FOLDER_DATA, TR_OS_WINDOWS, "%APPDATA%"},
        {TR_FOLDER_LOCAL_DATA, TR_OS_WINDOWS, "%LOCALAPPDATA%"},
        {TR_FOLDER_XDG_CONFIG, TR_OS_MACOS, "~/.config"},
        {TR_FOLDER_XDG_CONFIG, TR_OS_WINDOWS, "%USERPROFILE%\\.config"},
        {TR_FOLDER_TRESTLE_CONFIG, TR_OS_LINUX, "~/.config/trestle"},
        {TR_FOLDER_TRESTLE_CONFIG, TR_OS_WINDOWS, "%APPDATA%\\Trestle"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = tr_folder_describe(rows[i].folder, rows[i].os);
        g_assert_cmpstr(text, ==, rows[i].text);
    }
}

static void
test_folders_follow_the_environment(void)
{
    g_autofree char *moved = g_build_filename(home, "moved", NULL);
    const char *const rows[][2] = {{"", ".config"}, {"relative", ".config"}, {moved, "moved"}};
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_setenv("XDG_CONFIG_HOME", rows[i][0], TRUE);
        g_autofree char *path = tr_folder_path(TR_FOLDER_XDG_CONFIG, "a/b", "c", NULL);
        g_autofree char *expected = g_build_filename(home, rows[i][1], "a", "b", "c", NULL);
        g_assert_cmpstr(path, ==, expected);
    }
    g_unsetenv("XDG_CONFIG_HOME");
}

static void
test_launchers(void)
{
    static const struct {
        TrLauncherFacts facts;
        const char *command; /* NULL when it is refused */
    } rows[] = {
        {{"/usr/bin/trestle", TRUE}, "/usr/bin/trestle"},
        {{"/app/bin/trestle", TRUE, TRUE},
         "/usr/bin/flatpak run --die-with-parent org.trestle.Trestle"},
        {{"/Volumes/Disk/Trestle.app/Contents/MacOS/trestle"},
         "/Volumes/Disk/Trestle.app/Contents/MacOS/trestle"},
        {{"/Volumes/Trestle/Trestle.app/Contents/MacOS/trestle", TRUE}},
        {{"/private/var/folders/x/T/AppTranslocation/1F/d/Trestle.app/Contents/MacOS/trestle"}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(TrLauncher) launcher = tr_launcher_new_for(&rows[i].facts, &error);
        if (rows[i].command == NULL) {
            g_assert_null(launcher);
            g_assert_error(error, TR_ERROR, TR_ERROR_REFUSED);
            g_assert_nonnull(strstr(error->message, "Applications"));
            continue;
        }
        g_autofree char *command = g_strjoinv(" ", launcher->argv);
        g_assert_cmpstr(command, ==, rows[i].command);
    }
}

static void
test_own_launcher(void)
{
    g_autoptr(TrLauncher) launcher = tr_launcher_new(NULL);
    g_autofree char *missing = g_build_filename(home, "missing", NULL);
    g_assert_true(g_path_is_absolute(launcher->argv[0]));
    g_assert_nonnull(strstr(launcher->argv[0], "test-platform"));
    g_assert_null(launcher->env[0]);
    g_assert_true(tr_launcher_program_exists(launcher->argv[0]));
    g_assert_false(tr_launcher_program_exists(missing));
    g_assert_false(tr_launcher_program_exists(home));
}

static void
test_replace(void)
{
    g_autofree char *folder = g_build_filename(home, "Zoë 日本", "new", NULL);
    g_autofree char *path = g_build_filename(folder, "file", NULL);

    g_assert_true(tr_file_replace(path, "a long first text", -1, TR_FILE_PRIVATE, NULL));

    g_assert_true(tr_file_replace(path, "a\nb\r\nleft out", 5, TR_FILE_KEEP_ACCESS, NULL));
    g_autofree char *text = contents_of(path);
    g_assert_cmpstr(text, ==, "a\nb\r\n");
    g_assert_true(tr_file_is_private(path));

    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_assert_cmpstr(g_dir_read_name(listing), ==, "file");
    g_assert_null(g_dir_read_name(listing));
}

static void
test_replace_refused(void)
{
    g_autofree char *locked = g_build_filename(home, "read-only", NULL);
    g_autofree char *below_file = g_build_filename(locked, "file", NULL);
    g_assert_true(g_file_set_contents(locked, "kept", -1, NULL));
    g_chmod(locked, 0444);

    const char *const paths[] = {locked, below_file, home};
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(tr_file_replace(paths[i], "new", -1, TR_FILE_KEEP_ACCESS, &error));
        g_assert_nonnull(strstr(error->message, paths[i]));
    }
    g_autofree char *text = contents_of(locked);
    g_assert_cmpstr(text, ==, "kept");
    g_chmod(locked, 0644);
}

/* Starts this program again as `child MODE VALUE`; see run_as_child(). */
static GSubprocess *
start_self(const char *mode, const char *value, const char *const *env)
{
    g_autofree char *self = tr_platform_own_path();
    g_autoptr(GError) error = NULL;
    GSubprocess *child = tr_child_start(
        (const char *[]){self, "child", mode, value, NULL}, env,
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, TR_CHILD_DEFAULT, &error);
    g_assert_no_error(error);
    return child;
}

static void
expect_output(GSubprocess *child, const char *expected)
{
    char text[100] = "";
    g_input_stream_read_all(g_subprocess_get_stdout_pipe(child), text, strlen(expected), NULL, NULL,
                            NULL);
    g_assert_cmpstr(text, ==, expected);
}

static int
run_as_child(const char *mode, const char *value)
{
    g_autoptr(TrFileLock) lock = g_str_equal(mode, "lock") ? tr_file_lock(value, 0, NULL) : NULL;
    if (lock != NULL)
        g_print("locked");
    if (g_str_equal(mode, "show"))
        g_print("%s|%s|%d\n", value, g_getenv("ADDED"), g_getenv("TAKEN") == NULL);

    char buffer[100];
    for (gssize size; (size = tr_platform_read_stdin(buffer, sizeof buffer)) > 0;)
        tr_platform_write_stdout(buffer, size);
    return 0;
}

static void
test_child_streams(void)
{
    static const char bytes[] = "a\nb\r\n\x1a after what Windows takes for the end";
    g_setenv("TAKEN", "1", TRUE);
    g_autoptr(GSubprocess) child =
        start_self("show", "Zoë \"日本\"", (const char *[]){"ADDED=a=b", "TAKEN", NULL});
    GOutputStream *input = g_subprocess_get_stdin_pipe(child);

    expect_output(child, "Zoë \"日本\"|a=b|1\n");
    g_output_stream_write_all(input, bytes, strlen(bytes), NULL, NULL, NULL);
    expect_output(child, bytes);
    g_output_stream_close(input, NULL, NULL);
    g_assert_true(g_subprocess_wait_check(child, NULL, NULL));
}

static void
test_missing_program(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(tr_child_start((const char *[]){"no-such-program", NULL}, NULL,
                                 G_SUBPROCESS_FLAGS_NONE, TR_CHILD_DEFAULT, &error));
    g_assert_error(error, TR_ERROR, TR_ERROR_UNAVAILABLE);
}

static void
test_lock(void)
{
    g_autofree char *path = g_build_filename(home, "locks", "one", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocess) holder = start_self("lock", path, NULL);
    expect_output(holder, "locked");
    g_assert_null(tr_file_lock(path, 20, &error));
    g_assert_error(error, TR_ERROR, TR_ERROR_CONFLICT);

    g_subprocess_force_exit(holder);
    TrFileLock *lock = tr_file_lock(path, 30000, NULL);
    g_assert_nonnull(lock);
    g_assert_null(tr_file_lock(path, 0, NULL));
    tr_file_unlock(lock);
    g_autoptr(TrFileLock) next = tr_file_lock(path, 0, NULL);
    g_assert_nonnull(next);
    g_subprocess_wait(holder, NULL, NULL);
}

static void
test_root_certificates(void)
{
    g_unsetenv("SSL_CERT_FILE");
    g_autofree char *pem = contents_of(tr_libraries_root_certificates());
    g_assert_nonnull(strstr(pem, "-----END CERTIFICATE-----\n-----BEGIN CERTIFICATE-----\n"));
}

/* It is a module that GIO loads at run time, so a package could lack it and still start. */
static void
test_https_module(void)
{
    g_assert_true(g_tls_backend_supports_tls(g_tls_backend_get_default()));
}

int
main(int argc, char **argv)
{
    g_auto(GStrv) arguments = tr_platform_init(argc, argv);
    if (argc == 4 && g_str_equal(arguments[1], "child"))
        return run_as_child(arguments[2], arguments[3]);

    g_test_init(&argc, &argv, NULL);
    home = g_dir_make_tmp("trestle-platform-XXXXXX", NULL);
    g_setenv(TR_OS_RUNNING == TR_OS_WINDOWS ? "USERPROFILE" : "HOME", home, TRUE);
    g_unsetenv("XDG_CONFIG_HOME");
    g_unsetenv("XDG_DATA_HOME");
    g_unsetenv("XDG_STATE_HOME");

    g_test_add_func("/platform/os-names", test_os_names);
    g_test_add_func("/platform/folders/described", test_folders_described);
    g_test_add_func("/platform/folders/environment", test_folders_follow_the_environment);
    g_test_add_func("/platform/launcher/kinds", test_launchers);
    g_test_add_func("/platform/launcher/own", test_own_launcher);
    g_test_add_func("/platform/files/replace", test_replace);
    g_test_add_func("/platform/files/refused", test_replace_refused);
    g_test_add_func("/platform/files/lock", test_lock);
    g_test_add_func("/platform/child/streams", test_child_streams);
    g_test_add_func("/platform/child/missing", test_missing_program);
    g_test_add_func("/platform/root-certificates", test_root_certificates);
    g_test_add_func("/platform/https-module", test_https_module);
    return g_test_run();
}
