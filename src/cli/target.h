/* What the commands on clients' files share. */
#pragma once

#include "clients/install.h"

/* --project and --file. */
typedef struct {
    gboolean project;
    char *file;
    char *folder; /* the current one, with --project */
} TrTargetOptions;

void tr_target_options_clear(TrTargetOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrTargetOptions, tr_target_options_clear)

/* Two rows for a table of GOptionEntry. */
/* clang-format off */
#define TR_TARGET_OPTION_ENTRIES(options) \
    {"project", 0, 0, G_OPTION_ARG_NONE, &(options).project, \
     N_("Use the client's file in the current folder, not the user's")}, \
    {"file", 0, 0, G_OPTION_ARG_FILENAME, &(options).file, \
     N_("Use this file, which is in the client's format"), N_("FILE")}
/* clang-format on */

/* Fills in @target for the client @id. It borrows from @options. */
gboolean tr_target_choose(TrTarget *target, const char *id, TrTargetOptions *options,
                          GError **error);

/* Prints each sentence on standard error, after what standard output holds so far. */
void tr_print_notes(const GPtrArray *notes);
