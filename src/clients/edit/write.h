/* Nodes as text. Lines end in "\n", and the last one has no end. */
#pragma once

#include "clients/client.h"
#include "clients/edit/node.h"

void tr_write_key(GString *out, TrFormat format, const char *key);

/* The value on one line. */
void tr_write_value(GString *out, TrFormat format, const TrNode *node);

/* The key and the value on one line. */
void tr_write_member(GString *out, TrFormat format, const TrNode *member);

/* The same with a line for each member of a table, as JSON and YAML have it. @indent is that of
 * the first line, and is not written before it. Each level adds @step. */
void tr_write_member_lines(GString *out, TrFormat format, const TrNode *member, const char *indent,
                           const char *step);
