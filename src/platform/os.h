#pragma once

#include <glib.h>

typedef enum {
    TR_OS_LINUX,
    TR_OS_MACOS,
    TR_OS_WINDOWS,
} TrOs;

#if defined(G_OS_WIN32)
#define TR_OS_RUNNING ((TrOs)TR_OS_WINDOWS)
#elif defined(__APPLE__)
#define TR_OS_RUNNING ((TrOs)TR_OS_MACOS)
#else
#define TR_OS_RUNNING ((TrOs)TR_OS_LINUX)
#endif

/* Reads the value of --os, in any letter case. Fails with TR_ERROR_USAGE. */
gboolean tr_os_parse(const char *name, TrOs *os, GError **error);

/* The Flatpak sandbox hides the host's programs, its /tmp and its database sockets. */
gboolean tr_os_in_flatpak(void);

/* The login name, which database clients use when a URL names no user. */
const char *tr_os_user_name(void);
