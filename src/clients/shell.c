#include "clients/shell.h"

#include "base/error.h"

#include <string.h>

#define BARE G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./:=-"

gboolean
tr_shell_parse(const char *name, TrShell *shell, GError **error)
{
    static const struct {
        const char *name;
        TrShell shell;
    } names[] = {
        {"sh", TR_SHELL_SH},           {"bash", TR_SHELL_SH}, {"zsh", TR_SHELL_SH},
        {"fish", TR_SHELL_FISH},       {"cmd", TR_SHELL_CMD}, {"powershell", TR_SHELL_POWERSHELL},
        {"pwsh", TR_SHELL_POWERSHELL},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(name, names[i].name) == 0) {
            *shell = names[i].shell;
            return TRUE;
        }
    }
    return tr_fail(error, TR_ERROR_USAGE, _("--shell is sh, fish, powershell or cmd."));
}

static gboolean
is_bare(TrShell shell, const char *word)
{
    /* PowerShell reads numbers and options in bare words, and drops a bare "--" on the way into
     * the .ps1 launcher of an npm package. zsh replaces a word that starts with "=". */
    if (shell == TR_SHELL_POWERSHELL)
        return g_ascii_islower(*word) && word[strspn(word, G_CSET_a_2_z "-")] == '\0';
    return *word != '\0' && *word != '=' && word[strspn(word, BARE)] == '\0';
}

/* Returns why @word would not arrive as it is, or NULL. */
static const char *
find_hazard(TrShell shell, const char *word)
{
    if (!g_utf8_validate(word, -1, NULL))
        return _("A value is not UTF-8 text.");
    for (const char *at = word; *at != '\0'; at = g_utf8_next_char(at))
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return _("A value holds a line break or another control character, which does not "
                     "survive being pasted into a terminal.");
    if (shell == TR_SHELL_CMD && strpbrk(word, "%!\"") != NULL)
        /* xgettext:no-c-format */
        return _("A value holds %, ! or a double quote, which cmd would change.");
    if (shell == TR_SHELL_POWERSHELL &&
        (*word == '\0' || strchr(word, '"') != NULL || g_str_equal(word, "--%") ||
         (g_str_has_suffix(word, "\\") && g_regex_match_simple("(*UCP)\\s", word, 0, 0))))
        return _("A value is empty, holds a double quote or ends in a backslash, which Windows "
                 "PowerShell would change.");
    return NULL;
}

static void
append_for_cmd(GString *line, const char *word)
{
    g_string_append_printf(line, "\"%s", word);
    /* Backslashes before the closing quote would escape it. */
    for (gsize end = strlen(word); end > 0 && word[end - 1] == '\\'; end--)
        g_string_append_c(line, '\\');
    g_string_append_c(line, '"');
}

static void
append_in_single_quotes(GString *line, TrShell shell, const char *word)
{
    g_string_append_c(line, '\'');
    for (const char *at = word; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        gboolean is_curly_quote = c >= 0x2018 && c <= 0x201B;
        if (shell == TR_SHELL_SH && c == '\'')
            g_string_append(line, "'\\'");
        else if (shell == TR_SHELL_FISH && (c == '\'' || c == '\\'))
            g_string_append_c(line, '\\');
        else if (shell == TR_SHELL_POWERSHELL && (c == '\'' || is_curly_quote))
            g_string_append_unichar(line, c);
        g_string_append_unichar(line, c);
    }
    g_string_append_c(line, '\'');
}

char *
tr_shell_join(TrShell shell, const char *const *argv, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    if (shell == TR_SHELL_POWERSHELL && !is_bare(shell, argv[0]))
        g_string_append_c(line, '&');
    for (; *argv != NULL; argv++) {
        const char *hazard = find_hazard(shell, *argv);
        if (hazard != NULL)
            /* TRANSLATORS: %s is a sentence that gives the reason. */
            return tr_fail_null(error, TR_ERROR_REFUSED,
                                _("The command cannot be written for this shell. %s Use `trestle "
                                  "install`, or paste the entry into the client's file."),
                                hazard);
        if (line->len > 0)
            g_string_append_c(line, ' ');
        if (is_bare(shell, *argv))
            g_string_append(line, *argv);
        else if (shell == TR_SHELL_CMD)
            append_for_cmd(line, *argv);
        else
            append_in_single_quotes(line, shell, *argv);
    }
    return g_string_free(g_steal_pointer(&line), FALSE);
}
