#pragma once

#include <glib.h>

/* Appends @text in double quotes, so that Mermaid reads it as text whatever it holds. It suits a
 * flowchart's `n1["…"]` and `-->|"…"|`, and an ER diagram's names and comments. */
void tr_mermaid_write_label(GString *out, const char *text);
