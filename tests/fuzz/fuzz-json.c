/* Whatever passes the check must parse, and what we write of it must pass again. */
#include "base/json-reader.h"
#include "base/json-writer.h"

#include <string.h>

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    const char *text = (const char *)data;
    g_autoptr(GString) out = g_string_new("[");
    tr_json_string_len(out, NULL, text, size);
    if (memchr(text, '\0', size) != NULL)
        g_string_assign(out, "["); /* written as \u0000, which we refuse to read */
    if (tr_json_check(text, (gssize)size, NULL)) {
        g_autoptr(JsonNode) node = tr_json_parse(text, (gssize)size, NULL);
        g_assert_nonnull(node);
        tr_json_node(out, NULL, node);
    }
    tr_json_end_array(out);
    g_autoptr(GError) error = NULL;
    g_assert_true(tr_json_check(out->str, (gssize)out->len, &error) ||
                  strstr(error->message, "nested") != NULL);
    return 0;
}
