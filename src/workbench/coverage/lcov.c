/* The tracefile format of LCOV's geninfo(1). Lines count in each routine's DDL. */
#include "platform/files.h"
#include "workbench/capture.h"
#include "workbench/coverage/coverage.h"

#include <string.h>

#define MAX_NAME_CHARACTERS 50

typedef struct {
    gboolean has_statement, has_branch;
    guint64 fewest_runs; /* of its statements */
    guint64 branches_taken;
} Line;

/* Appends @name as a part of a file name that every system takes. */
static void
append_name(GString *out, const char *name)
{
    gsize length = tr_capture_prefix_length(name, MAX_NAME_CHARACTERS);
    for (gsize i = 0; i < length; i++)
        g_string_append_c(out, g_ascii_isalnum(name[i]) ? name[i] : '_');
}

/* Overloads, and names that differ only in what a file name cannot hold, get a number. */
static char *
choose_file_name(const TrRoutine *routine, GHashTable *uses)
{
    GString *name = g_string_new(NULL);
    append_name(name, routine->schema);
    g_string_append_c(name, '.');
    append_name(name, routine->name);
    char *key = g_ascii_strdown(name->str, -1);
    guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, key)) + 1;
    g_hash_table_insert(uses, key, GUINT_TO_POINTER(use));
    if (use > 1)
        g_string_append_printf(name, "-%u", use);
    return g_string_free(g_string_append(name, ".sql"), FALSE);
}

static void
write_branches(const TrCoverage *coverage, const TrCovered *covered, GString *out)
{
    const GArray *points = covered->probes->points;
    g_autoptr(GArray) on_line = g_array_new(FALSE, TRUE, sizeof(guint));
    for (guint i = 0; i < points->len; i++) {
        const TrPoint *point = &g_array_index(points, TrPoint, i);
        if (!point->is_branch)
            continue;
        g_array_set_size(on_line, MAX(on_line->len, point->line + 1));
        guint number = g_array_index(on_line, guint, point->line)++;
        g_string_append_printf(out, "BRDA:%u,0,%u,%" G_GUINT64_FORMAT "\n",
                               covered->body_start_line + point->line, number,
                               tr_coverage_get_hits(coverage, covered, point));
    }
    TrTally tally = tr_coverage_tally(coverage, covered, TRUE);
    g_string_append_printf(out, "BRF:%u\nBRH:%u\n", tally.total, tally.covered);
}

/* A line has run as often as its least-run statement. One with only branches needs a count too. */
static void
write_lines(const TrCoverage *coverage, const TrCovered *covered, GString *out)
{
    const GArray *points = covered->probes->points;
    g_autoptr(GArray) lines = g_array_new(FALSE, TRUE, sizeof(Line));
    for (guint i = 0; i < points->len; i++) {
        const TrPoint *point = &g_array_index(points, TrPoint, i);
        guint64 hits = tr_coverage_get_hits(coverage, covered, point);
        g_array_set_size(lines, MAX(lines->len, point->line + 1));
        Line *line = &g_array_index(lines, Line, point->line);
        if (point->is_branch) {
            line->has_branch = TRUE;
            line->branches_taken += hits;
        } else {
            line->fewest_runs = line->has_statement ? MIN(line->fewest_runs, hits) : hits;
            line->has_statement = TRUE;
        }
    }
    TrTally tally = {0, 0};
    for (guint number = 1; number < lines->len; number++) {
        const Line *line = &g_array_index(lines, Line, number);
        if (!line->has_statement && !line->has_branch)
            continue;
        guint64 runs = line->has_statement ? line->fewest_runs : line->branches_taken;
        g_string_append_printf(out, "DA:%u,%" G_GUINT64_FORMAT "\n",
                               covered->body_start_line + number, runs);
        tally.total++;
        tally.covered += runs > 0;
    }
    g_string_append_printf(out, "LF:%u\nLH:%u\n", tally.total, tally.covered);
}

gboolean
tr_coverage_save_lcov(const TrCoverage *coverage, const char *path, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_strconcat(absolute, ".sources", NULL);
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < coverage->routines->len; i++) {
        const TrCovered *covered = coverage->routines->pdata[i];
        if (covered->probes->points->len == 0)
            continue;
        g_autofree char *name = choose_file_name(covered->routine, uses);
        g_autofree char *source = g_build_filename(folder, name, NULL);
        if (!tr_file_replace(source, covered->routine->ddl, -1, TR_FILE_KEEP_ACCESS, error))
            return FALSE;
        g_string_append_printf(out, "TN:\nSF:%s\n", source);
        write_branches(coverage, covered, out);
        write_lines(coverage, covered, out);
        g_string_append(out, "end_of_record\n");
    }
    return tr_file_replace(absolute, out->str, (gssize)out->len, TR_FILE_KEEP_ACCESS, error);
}
