/* What unix/ and windows/ each supply to the portable files of this folder. Not for other folders.
 * An error here holds the system's reason alone; the caller adds what it was doing. */
#pragma once

#include "platform/child.h"
#include "platform/files.h"

/* Returns (transfer full) the arguments in UTF-8. */
char **tr_system_init(char **argv);
/* Returns (transfer full) the absolute path of the running program. */
char *tr_system_own_path(void);
/* Turns echo off, then prompts. Returns (transfer full) the line with its end, or NULL. */
char *tr_system_read_hidden_line(const char *prompt);
/* Returns (transfer full) the address of the session bus outside any sandbox, or NULL. */
char *tr_system_host_bus(void);

/* Returns (transfer full) @path with its links followed, or NULL when it does not exist. */
char *tr_system_real_path(const char *path);
gboolean tr_system_is_on_read_only_volume(const char *path);
gboolean tr_system_make_private_folder(const char *path, GError **error);
/* Creates @draft, which will replace @target, with @data flushed to the disk. */
gboolean tr_system_write_draft(const char *draft, const char *target, const char *data, gsize size,
                               TrFileAccess access, GError **error);
gboolean tr_system_rename(const char *draft, const char *target, GError **error);
/* Returns a descriptor that holds the lock until it is closed; or -1, with no error when another
 * holds it. */
int tr_system_try_lock(const char *path, GError **error);

GSubprocess *tr_system_spawn(GSubprocessLauncher *launcher, const char *const *argv,
                             TrChildFlags flags, GError **error);
gboolean tr_system_open_url(const char *url, GError **error);

/* Returns (transfer full) a PEM file of the system's roots, or NULL. */
char *tr_system_root_certificates(void);

/* The rest is portable, and shared within this folder. */

/* Returns (transfer full) the "Contents" folder of the macOS app that holds @program, or NULL. */
char *tr_system_app_contents(const char *program);
/* Returns (transfer full) @relative, taken from the folder of the running program. */
char *tr_system_beside_program(const char *relative);
gboolean tr_system_write_all(int fd, const char *data, gsize size);
/* Sets @error to the text of errno, and returns FALSE. */
gboolean tr_system_fail_errno(GError **error);
