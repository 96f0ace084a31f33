/* The strict scan of json-reader.h. It builds nothing. */
#include "base/error.h"
#include "base/json-reader.h"

#include <string.h>

typedef struct {
    const char *at, *end;
    const char *fault; /* why the scan stopped */
    gboolean too_deep;
    gsize values;
} Scan;

static gboolean scan_value(Scan *scan, guint depth);

static gboolean
stop(Scan *scan, const char *fault)
{
    scan->fault = scan->at < scan->end ? fault : _("the text ends too soon");
    return FALSE;
}

static int
peek(const Scan *scan)
{
    return scan->at < scan->end ? (guchar)*scan->at : '\0';
}

static gboolean
take(Scan *scan, char wanted)
{
    gboolean found = peek(scan) == wanted;
    scan->at += found;
    return found;
}

static gboolean
take_word(Scan *scan, const char *word)
{
    gsize length = strlen(word);
    gboolean found = (gsize)(scan->end - scan->at) >= length && memcmp(scan->at, word, length) == 0;
    scan->at += found ? length : 0;
    return found;
}

static gboolean
take_digits(Scan *scan)
{
    const char *start = scan->at;
    while (g_ascii_isdigit(peek(scan)))
        scan->at++;
    return scan->at > start;
}

static void
skip_space(Scan *scan)
{
    while (take(scan, ' ') || take(scan, '\n') || take(scan, '\r') || take(scan, '\t'))
        ;
}

/* The four hex digits of a \u escape, or -1. */
static int
take_code_unit(Scan *scan)
{
    int unit = 0;
    for (int i = 0; i < 4; i++, scan->at++) {
        if (!g_ascii_isxdigit(peek(scan)))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(*scan->at);
    }
    return unit;
}

static gboolean
scan_escape(Scan *scan)
{
    if (peek(scan) != '\0' && strchr("\"\\/bfnrt", peek(scan)) != NULL) {
        scan->at++;
        return TRUE;
    }
    int unit = take(scan, 'u') ? take_code_unit(scan) : -1;
    if (unit < 0)
        return stop(scan, _("an escape is not valid"));
    if (unit == 0)
        return stop(scan, _("a string holds the character U+0000"));
    if ((unit & 0xf800) != 0xd800)
        return TRUE;
    if (unit < 0xdc00 && take_word(scan, "\\u") && (take_code_unit(scan) & 0xfc00) == 0xdc00)
        return TRUE;
    return stop(scan, _("a string holds half of a surrogate pair"));
}

static gboolean
scan_string(Scan *scan)
{
    if (!take(scan, '"'))
        return stop(scan, _("a string in double quotes was expected"));
    while (!take(scan, '"')) {
        if (peek(scan) < 0x20)
            return stop(scan, _("a string holds a control character that is not escaped"));
        if (*scan->at++ == '\\' && !scan_escape(scan))
            return FALSE;
    }
    return TRUE;
}

static gboolean
scan_number(Scan *scan)
{
    const char *largest = take(scan, '-') ? "9223372036854775808" : "9223372036854775807";
    const char *start = scan->at;
    if (!take(scan, '0') && !take_digits(scan))
        return stop(scan, _("a value was expected"));
    const char *whole_end = scan->at;
    if (take(scan, '.') && !take_digits(scan))
        return stop(scan, _("a digit was expected"));
    if (take(scan, 'e') || take(scan, 'E')) {
        if (!take(scan, '+'))
            take(scan, '-');
        if (!take_digits(scan))
            return stop(scan, _("a digit was expected"));
    }
    gsize digits = whole_end - start, most = strlen(largest);
    if (scan->at == whole_end &&
        (digits > most || (digits == most && memcmp(start, largest, most) > 0))) {
        scan->at = start;
        return stop(scan, _("a whole number does not fit in 64 bits"));
    }
    return TRUE;
}

static gboolean
scan_container(Scan *scan, char closer, guint depth)
{
    if (depth > TR_JSON_MAX_DEPTH) {
        scan->too_deep = TRUE;
        return FALSE;
    }
    skip_space(scan);
    if (take(scan, closer))
        return TRUE;
    do {
        if (closer == '}') {
            skip_space(scan);
            if (!scan_string(scan))
                return FALSE;
            skip_space(scan);
            if (!take(scan, ':'))
                return stop(scan, _("a colon was expected"));
        }
        if (!scan_value(scan, depth))
            return FALSE;
    } while (take(scan, ','));
    return take(scan, closer) || stop(scan, _("a comma or a closing bracket was expected"));
}

static gboolean
scan_value(Scan *scan, guint depth)
{
    scan->values++;
    skip_space(scan);
    gboolean valid;
    if (peek(scan) == '"')
        valid = scan_string(scan);
    else if (take(scan, '{'))
        valid = scan_container(scan, '}', depth + 1);
    else if (take(scan, '['))
        valid = scan_container(scan, ']', depth + 1);
    else
        valid = take_word(scan, "true") || take_word(scan, "false") || take_word(scan, "null") ||
                scan_number(scan);
    if (valid)
        skip_space(scan);
    return valid;
}

gboolean
tr_json_check(const char *text, gssize length, GError **error)
{
    return tr_json_check_at_most(text, length, G_MAXSIZE, error);
}

gboolean
tr_json_check_at_most(const char *text, gssize length, gsize most_values, GError **error)
{
    gsize size = length < 0 ? strlen(text) : (gsize)length;
    Scan scan = {.end = text + size};
    if (!g_utf8_validate_len(text, size, &scan.at)) {
        stop(&scan, _("the text is not UTF-8"));
    } else {
        scan.at = text;
        if (scan_value(&scan, 0) && (scan.at == scan.end || stop(&scan, _("more text follows"))))
            return scan.values <= most_values ||
                   tr_fail(error, TR_ERROR_LIMIT, _("The JSON holds more than %lu values."),
                           (gulong)most_values);
    }
    if (scan.too_deep)
        return tr_fail(error, TR_ERROR_LIMIT, _("The JSON is nested more than %d levels deep."),
                       TR_JSON_MAX_DEPTH);
    /* TRANSLATORS: a position, then a reason such as "a colon was expected". */
    return tr_fail(error, TR_ERROR_INVALID, _("The JSON is not valid at byte %lu: %s."),
                   (gulong)(scan.at - text) + 1, scan.fault);
}
