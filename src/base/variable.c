#include "base/variable.h"

const char *
tr_variable_get(const char *name, const char *fallback)
{
    const char *value = g_getenv(name);
    return value != NULL && *value != '\0' ? value : fallback;
}
