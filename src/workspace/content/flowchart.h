/* A Flowchart's content: the JSON of React Flow. @data may be "" for an empty one. */
#pragma once

#include <glib.h>

/* Fails when @data is not JSON. */
gboolean tr_flowchart_write_mermaid(const char *data, GString *out, GError **error);

/* Appends a line for each label, of nodes and then of edges. */
void tr_flowchart_write_labels(const char *data, GString *out);

/* Adds "node Cart (oval)" and "edge Paid? -> Ship: Yes" and so on to @lines, which frees them. */
void tr_flowchart_outline(const char *data, GPtrArray *lines);
