#include "base/resource.h"

#include <gio/gio.h>

GBytes *
tr_resource_bytes(const char *path)
{
    g_autofree char *full = g_strconcat("/trestle/", path, NULL);
    return g_resources_lookup_data(full, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}

const char *
tr_resource_text(const char *path)
{
    g_autoptr(GBytes) bytes = tr_resource_bytes(path);
    if (bytes == NULL)
        g_error("no built-in file %s", path);
    /* Resources are not compressed, so the data lies in the program itself. */
    return g_bytes_get_data(bytes, NULL);
}
