/* Shared by the files that call the Windows API. */
#pragma once

#include <glib.h>
#include <windows.h>

/* Set in the environment of a detached child, which then lets go of the console it inherited.
 * GSubprocess cannot pass the creation flag that does the same. */
#define TR_WIN32_DETACH_VARIABLE "TRESTLE_DETACH"

/* Returns (transfer full) @text in UTF-16. */
wchar_t *tr_win32_wide(const char *text);
/* Sets @error to the text of GetLastError(), and returns FALSE. */
gboolean tr_win32_fail(GError **error);
