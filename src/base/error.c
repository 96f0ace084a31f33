#include "base/error.h"

G_DEFINE_QUARK(trestle_error, tr_error)
