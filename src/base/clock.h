#pragma once

#include <glib.h>

/* Monotonic microseconds, for lifetimes: proposals, idle clients, debug runs, cached keys. */
gint64 tr_clock_now(void);

/* Moves tr_clock_now() forward, so that tests reach an expiry without waiting for it. */
void tr_clock_advance(gint64 microseconds);
