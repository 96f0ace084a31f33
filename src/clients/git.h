/* Keeps a private file out of the Git repository around it. */
#pragma once

#include <glib.h>

/* Adds @file, a path with "/" below @project, to the repository's local exclude file. Does nothing
 * outside a repository. Fails with TR_ERROR_REFUSED when the file is tracked, stays visible to
 * Git, or Git cannot say. */
gboolean tr_git_exclude(const char *project, const char *file, GError **error);
