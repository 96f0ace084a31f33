/* Entries as text for people. */
#pragma once

#include "clients/client.h"

/* Returns (transfer full) a whole file in the client's format that holds only @entry. */
char *tr_preview_file(const TrClient *client, const TrNode *entry);

/* Returns (transfer full) the lines of both entries, each after "- ", "+ " or two spaces. Either
 * entry may be NULL. */
char *tr_preview_change(const TrClient *client, const TrNode *before, const TrNode *after);
