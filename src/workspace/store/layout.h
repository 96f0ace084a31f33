/* Files from older versions of the app lack some tables and columns. */
#pragma once

#include <glib.h>
#include <sqlite3.h>

/* Returns (transfer full) a script after which queries can assume the newest layout; "" when the
 * file has it. It makes temporary views, which are in memory and hide the tables of their names,
 * so a write must name its table as main.TABLE. */
char *tr_layout_fill_gaps(sqlite3 *db);
