/* Members between braces, with commas: a JSON object, a TOML inline table, a YAML flow mapping.
 * Removing what was added gives the former bytes back. */
#pragma once

#include "clients/client.h"
#include "clients/edit/node.h"

void tr_braces_add(GString *text, TrFormat format, const TrNode *table, const TrNode *member);
void tr_braces_replace(GString *text, TrFormat format, const TrNode *old, const TrNode *member);
void tr_braces_remove(GString *text, const TrNode *member);
