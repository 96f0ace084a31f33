/* trestle coverage */
#include "workbench/coverage/coverage.h"
#include "base/error.h"
#include "cli/command.h"
#include "cli/print.h"
#include "workbench/coverage/discovery.h"
#include "workbench/profiles.h"

#include <stdio.h>

#define DEFAULT_TIMEOUT_SECONDS 600

typedef struct {
    char *connection, *tests, *routines, *lcov;
    double fail_under;
    int timeout;
} Options;

static void
options_clear(Options *options)
{
    g_free(options->connection);
    g_free(options->tests);
    g_free(options->routines);
    g_free(options->lcov);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static gboolean
parse_options(char ***args, Options *options, GError **error)
{
    const GOptionEntry entries[] = {
        {"connection", 0, 0, G_OPTION_ARG_FILENAME, &options->connection,
         N_("Use this saved connection instead of the PG* variables"), "NAME"},
        {"tests", 0, 0, G_OPTION_ARG_FILENAME, &options->tests,
         N_("Run these tests instead of *_ut.test_* and *_it.test_*"), "PATTERN"},
        {"routines", 0, 0, G_OPTION_ARG_FILENAME, &options->routines,
         N_("Cover only these routines, such as 'billing.*'"), "PATTERN"},
        {"lcov", 0, 0, G_OPTION_ARG_FILENAME, &options->lcov,
         N_("Write an LCOV file, and the routines' sources in FILE.sources"), "FILE"},
        {"fail-under", 0, 0, G_OPTION_ARG_DOUBLE, &options->fail_under,
         N_("Fail when less than this percentage of the statements ran"), "N"},
        {"timeout", 0, 0, G_OPTION_ARG_INT, &options->timeout,
         N_("Give up after this many seconds, instead of 600"), "SECONDS"},
        {0},
    };
    if (!tr_command_parse(args, NULL,
                          _("Runs a database's pgTAP tests, reports the coverage of its PL/pgSQL, "
                            "and rolls everything back."),
                          entries, NULL, 0, error))
        return FALSE;
    if (!(options->fail_under >= 0 && options->fail_under <= 100))
        return tr_fail(error, TR_ERROR_USAGE, _("--fail-under must be a number from 0 to 100."));
    if (options->timeout < 1)
        return tr_fail(error, TR_ERROR_USAGE, _("--timeout must be 1 second or more."));
    return TRUE;
}

/* Routines that no test calls count too, as triggers do, which nothing calls by name. */
static gboolean
add_routines(TrCoverage *coverage, const GPtrArray *listed, const char *pattern, GString *notes,
             GError **error)
{
    for (guint i = 0; i < listed->len; i++) {
        const TrListedRoutine *routine = listed->pdata[i];
        g_autoptr(GError) cause = NULL;
        if (!routine->is_under_test ||
            (pattern != NULL && !tr_listed_routine_matches(routine, pattern)) ||
            tr_coverage_add_routine(coverage, routine->oid, &cause))
            continue;
        if (!g_error_matches(cause, TR_ERROR, TR_ERROR_REFUSED)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return FALSE;
        }
        g_string_append_printf(notes, _("Left out: %s\n"), cause->message);
    }
    if (coverage->routines->len == 0)
        return tr_fail(error, TR_ERROR_NOT_FOUND,
                       _("There is no PL/pgSQL routine to cover. Check --routines, and connect as "
                         "the routines' owner."));
    return TRUE;
}

static gboolean
run_tests(TrCoverage *coverage, const GPtrArray *listed, GString *notes, GError **error)
{
    for (guint i = 0; i < listed->len; i++) {
        const TrListedRoutine *test = listed->pdata[i];
        if (test->is_test && !test->is_runnable)
            g_string_append_printf(notes, _("Not run: the test %s.%s takes arguments.\n"),
                                   test->schema, test->name);
        else if (test->is_test && !tr_coverage_run_test(coverage, test->oid, error))
            return FALSE;
    }
    if (coverage->tests->len == 0)
        return tr_fail(error, TR_ERROR_NOT_FOUND,
                       _("No test was found. A test is a function with no arguments that returns "
                         "SETOF text. Name it like app_ut.test_total, or give --tests PATTERN."));
    return TRUE;
}

static TrCoverage *
measure(const Options *options, GString *notes, GError **error)
{
    const char *names[] = {options->connection, NULL};
    g_autoptr(GPtrArray) profiles = tr_profiles_load(names, error);
    if (profiles == NULL)
        return NULL;
    if (profiles->len > 1)
        return tr_fail_null(error, TR_ERROR_INVALID,
                            _("PGWB_MCP_PROFILES has several profiles. Leave one in it, or name a "
                              "saved connection with --connection."));
    TrWait wait = tr_wait_for((gint64)options->timeout * 1000, NULL);
    g_autoptr(TrCoverage) coverage = tr_coverage_open(profiles->pdata[0], &wait, error);
    if (coverage == NULL)
        return NULL;
    g_autoptr(TrDiscovery) found =
        tr_discovery_read(coverage->backend, options->tests, &wait, error);
    if (found == NULL ||
        !add_routines(coverage, found->routines, options->routines, notes, error) ||
        !run_tests(coverage, found->routines, notes, error) || !tr_coverage_finish(coverage, error))
        return NULL;
    return g_steal_pointer(&coverage);
}

/* Rounded down, so that 100% means all. */
static double
percentage(TrTally tally)
{
    guint64 tenths = tally.total > 0 ? (guint64)tally.covered * 1000 / tally.total : 1000;
    return (double)tenths / 10;
}

static void
append_tally(GString *out, TrTally tally)
{
    g_autofree char *counts = g_strdup_printf("%u/%u", tally.covered, tally.total);
    g_string_append_printf(out, "%11s %5.1f%%  ", counts, percentage(tally));
}

/* Returns the tally of all statements. */
static TrTally
append_table(const TrCoverage *coverage, GString *out)
{
    TrTally totals[2] = {{0, 0}, {0, 0}};
    g_string_append_printf(out, "%18s  %18s  %s\n", _("Statements"), _("Branches"), _("Routine"));
    for (guint i = 0; i < coverage->routines->len; i++) {
        const TrCovered *covered = coverage->routines->pdata[i];
        for (gboolean branches = FALSE; branches <= TRUE; branches++) {
            TrTally tally = tr_coverage_tally(coverage, covered, branches);
            append_tally(out, tally);
            totals[branches].covered += tally.covered;
            totals[branches].total += tally.total;
        }
        g_string_append_printf(out, "%s\n", covered->routine->title);
    }
    append_tally(out, totals[FALSE]);
    append_tally(out, totals[TRUE]);
    g_string_append_printf(out, "%s\n", _("Total"));
    return totals[FALSE];
}

static void
append_missed_lines(const TrCoverage *coverage, GString *out)
{
    for (guint i = 0; i < coverage->routines->len; i++) {
        const TrCovered *covered = coverage->routines->pdata[i];
        g_autoptr(GArray) lines = tr_coverage_list_missed_lines(coverage, covered);
        if (lines->len > 0)
            g_string_append_printf(out, _("\nMissed in %s:\n"), covered->routine->title);
        for (guint l = 0; l < lines->len; l++) {
            guint line = g_array_index(lines, guint, l);
            g_autofree char *text = tr_routine_get_line(covered->routine, line);
            g_string_append_printf(out, "%6u  %s\n", line, text);
        }
    }
}

static void
append_tests(const TrCoverage *coverage, GString *out)
{
    for (guint i = 0; i < coverage->assertions->len; i++) {
        const TrAssertion *assertion = coverage->assertions->pdata[i];
        if (assertion->passed)
            continue;
        g_string_append_printf(out, _("\nFailed in %s:\n"), assertion->test);
        g_auto(GStrv) lines = g_strsplit(assertion->message, "\n", -1);
        for (char **line = lines; *line != NULL; line++)
            g_string_append_printf(out, "  %s\n", *line);
    }
    guint failed = tr_coverage_count_failed(coverage);
    g_string_append_printf(out, _("\nTests: %u. Assertions passed: %u, failed: %u."),
                           coverage->tests->len, coverage->assertions->len - failed, failed);
}

gboolean
tr_command_coverage(char ***args, GError **error)
{
    g_auto(Options) options = {.timeout = DEFAULT_TIMEOUT_SECONDS};
    if (!parse_options(args, &options, error))
        return FALSE;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(TrCoverage) coverage = measure(&options, out, error);
    if (coverage == NULL) {
        if (out->len > 0)
            tr_print_result(out->str);
        if (g_error_matches(*error, TR_ERROR, TR_ERROR_TIMEOUT))
            g_prefix_error(error, _("Mend a test that hangs, or raise --timeout from %d. "),
                           options.timeout);
        return FALSE;
    }
    if (out->len > 0)
        g_string_append_c(out, '\n');
    TrTally statements = append_table(coverage, out);
    append_missed_lines(coverage, out);
    append_tests(coverage, out);
    tr_print_result(out->str);

    if (options.lcov != NULL && !tr_coverage_save_lcov(coverage, options.lcov, error))
        return FALSE;
    if (100.0 * statements.covered < options.fail_under * statements.total)
        return tr_fail(error, TR_ERROR_FAILED,
                       _("%.1f%% of the statements ran, which is under the %g%% required."),
                       percentage(statements), options.fail_under);
    return tr_coverage_count_failed(coverage) == 0 ||
           tr_fail(error, TR_ERROR_FAILED, _("A test failed."));
}
