#include "platform/os.h"

#include "base/error.h"

static const char *const names[] = {
    [TR_OS_LINUX] = "linux",
    [TR_OS_MACOS] = "macos",
    [TR_OS_WINDOWS] = "windows",
};

gboolean
tr_os_parse(const char *name, TrOs *os, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(name, names[i]) == 0) {
            *os = (TrOs)i;
            return TRUE;
        }
    }
    return tr_fail(error, TR_ERROR_USAGE,
                   /* TRANSLATORS: keep the three names as they are. */
                   _("There is no system named \"%s\". Use linux, macos or windows."), name);
}

gboolean
tr_os_in_flatpak(void)
{
    return TR_OS_RUNNING == TR_OS_LINUX && g_file_test("/.flatpak-info", G_FILE_TEST_EXISTS);
}

const char *
tr_os_user_name(void)
{
    return g_get_user_name();
}
