/* Writing a connection back in its place must give the same connection, and lose no other. */
#include "connections/file.h"

#include <string.h>

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autoptr(TrConnectionsFile) file =
        tr_connections_file_parse((const char *)data, size, "/file", NULL);
    for (guint i = 0; file != NULL && i < MIN(file->sections->len, 4); i++) {
        const TrSection *section = file->sections->pdata[i];
        g_assert_true((section->connection == NULL) != (section->problem == NULL));
        if (section->connection == NULL)
            continue;
        g_autofree char *text = tr_connections_file_edit(file, section, section->connection);
        g_autoptr(TrConnectionsFile) again =
            tr_connections_file_parse(text, strlen(text), "/file", NULL);
        g_assert_cmpuint(again->sections->len, ==, file->sections->len);
        const TrSection *written = again->sections->pdata[i];
        g_assert_cmpstr(written->problem, ==, NULL);
        g_assert_true(tr_connection_equal(written->connection, section->connection));
    }
    return 0;
}
