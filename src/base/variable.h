#pragma once

#include <glib.h>

/* The environment variable @name, or @fallback when it is unset or empty. Clients' entries often
 * set a variable to nothing in place of leaving it out. */
const char *tr_variable_get(const char *name, const char *fallback);
