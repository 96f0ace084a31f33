#include "base/error.h"

/* G_DEFINE_QUARK() would keep it in a variable that threads write without a lock. */
GQuark
tr_error_quark(void)
{
    return g_quark_from_static_string("trestle_error");
}
