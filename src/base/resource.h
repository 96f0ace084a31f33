#pragma once

#include <glib.h>

/* A file built into the program, by its path below the prefix /trestle/. The text ends in NUL and
 * lasts as long as the process. A missing file is our bug, and aborts. */
const char *tr_resource_text(const char *path);

/* Returns (transfer full) the same file's bytes, or NULL when there is none. */
GBytes *tr_resource_bytes(const char *path);
