#include "client-file.h"

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    check_client_file("codex", data, size);
    return 0;
}
