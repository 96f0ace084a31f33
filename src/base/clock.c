#include "base/clock.h"

#include <stdatomic.h>

static _Atomic gint64 skipped;

gint64
tr_clock_now(void)
{
    return g_get_monotonic_time() + skipped;
}

void
tr_clock_advance(gint64 microseconds)
{
    skipped += microseconds;
}
