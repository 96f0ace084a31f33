#pragma once

#include <gio/gio.h>

/* Cancels @cancel on another thread. Stopping a query takes a new connection to its server, which
 * must not hold up a caller that reads input or holds a lock. */
void tr_cancel_soon(GCancellable *cancel);

/* Whether @cancel is cancelled, or about to be. */
gboolean tr_cancel_is_asked(GCancellable *cancel);
