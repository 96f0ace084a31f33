#include "platform/windows/win32.h"

#include "base/error.h"

#include <string.h>

wchar_t *
tr_win32_wide(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_utf8_to_utf16(valid, -1, NULL, NULL, NULL);
}

gboolean
tr_win32_fail(GError **error)
{
    g_autofree char *reason = g_win32_error_message((int)GetLastError());
    /* The caller's sentence goes on after it. */
    if (g_str_has_suffix(reason, "."))
        reason[strlen(reason) - 1] = '\0';
    return tr_fail(error, TR_ERROR_FAILED, "%s", reason);
}
