#include "base/error.h"
#include "base/json-reader.h"
#include "base/json-writer.h"

#include <string.h>

static const char *const refused[][2] = {
    {"", "ends too soon"},
    {"/* c */ 1", "a value was expected"},
    {"'a'", "a value was expected"},
    {"0x1F", "more text follows"},
    {"010", "more text follows"},
    {".5", "a value was expected"},
    {"[1.]", "a digit was expected"},
    {"- 1", "a value was expected"},
    {"\"\\q\"", "an escape is not valid"},
    {"\"\\101\"", "an escape is not valid"},
    {"\"a\nb\"", "control character"},
    {"{\"a\":1}{\"b\":2}", "byte 8: more text follows"},
    {"[1,]", "a value was expected"},
    {"{a:1}", "double quotes"},
    {"\"a\\u0000b\"", "U+0000"},
    {"\"\\ud800x\"", "surrogate"},
    {"\"\\udc00\"", "surrogate"},
    {"\"\\ud800\\u12\"", "surrogate"},
    {"\"\377\"", "not UTF-8"},
    {"9223372036854775808", "64 bits"},
    {"[-9223372036854775809]", "64 bits"},
};

static void
test_refused(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GError) error = NULL;
        g_test_message("%s", refused[i][1]);
        g_assert_null(tr_json_parse(refused[i][0], -1, &error));
        g_assert_error(error, TR_ERROR, TR_ERROR_INVALID);
        g_assert_nonnull(strstr(error->message, refused[i][1]));
    }
}

static void
assert_rewritten(const char *text, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JsonNode) node = tr_json_parse(text, -1, &error);
    g_assert_no_error(error);
    g_autoptr(GString) out = g_string_new(NULL);
    tr_json_node(out, NULL, node);
    g_assert_cmpstr(out->str, ==, expected);
}

static void
test_exact(void)
{
    assert_rewritten(" [9223372036854775807, -9223372036854775808, 0.1, 1E+2, -0.5e-1]\r\n",
                     "[9223372036854775807,-9223372036854775808,0.1,100,-0.05]");
    assert_rewritten("{\"b\":\"\\ud83d\\ude00\\u001f\\/\",\"a\":[{},[],null,true]}",
                     "{\"b\":\"😀\\u001f/\",\"a\":[{},[],null,true]}");
}

static void
test_depth(void)
{
    for (int depth = TR_JSON_MAX_DEPTH; depth <= TR_JSON_MAX_DEPTH + 1; depth++) {
        g_autofree char *text = g_strnfill(depth * 2, '[');
        memset(text + depth, ']', depth);
        g_assert_cmpint(tr_json_check(text, -1, NULL), ==, depth == TR_JSON_MAX_DEPTH);
    }
    g_autofree char *abyss = g_strnfill(1000000, '[');
    g_autoptr(GError) error = NULL;
    g_assert_false(tr_json_check(abyss, -1, &error));
    g_assert_error(error, TR_ERROR, TR_ERROR_LIMIT);
}

static void
test_writer(void)
{
    g_autoptr(GString) out = g_string_new(NULL);
    tr_json_begin_array(out, NULL);
    tr_json_string_len(out, NULL, "a\0\xff\xe2\x82", 5);
    tr_json_double(out, NULL, 5e-324);
    tr_json_double(out, NULL, 0.1 + 0.2);
    tr_json_double(out, NULL, g_ascii_strtod("inf", NULL));
    tr_json_time(out, NULL, -1);
    tr_json_time(out, NULL, G_MAXINT64);
    tr_json_end_array(out);
    g_assert_cmpstr(out->str, ==,
                    "[\"a\\u0000���\",5e-324,0.30000000000000004,null,"
                    "\"1969-12-31T23:59:59.999Z\",null]");
}

static void
test_any_string_survives(void)
{
    static const char *const pieces[] = {"a", "\"", "\\", "\n", "\x01", "é", "€", "😀", ":", "["};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 0, 6000); left > 0; left--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autoptr(GString) out = g_string_new(NULL);
        tr_json_string(out, NULL, text->str);
        g_autoptr(JsonNode) node = tr_json_parse(out->str, -1, NULL);
        g_assert_cmpstr(tr_json_as_string(node), ==, text->str);
    }
}

static void
test_whatever_passes_parses(void)
{
    static const char seed[] = "{\"a\":[1,-2.5e3,true,null,\"x\\u00e9\\n\"],\"b\":{\"c\":0}}";
    static const char letters[] = "{}[]\",:\\u0123456789-+.eE tfn";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    guint passed = 0;
    for (int round = 0; round < 20000; round++) {
        g_autofree char *text = g_strdup(seed);
        for (int edits = g_rand_int_range(random, 1, 3); edits > 0; edits--)
            text[g_rand_int_range(random, 0, sizeof seed - 1)] =
                letters[g_rand_int_range(random, 0, sizeof letters - 1)];
        g_autoptr(JsonNode) node = tr_json_parse(text, -1, NULL);
        g_assert_cmpint(node != NULL, ==, tr_json_check(text, -1, NULL));
        passed += node != NULL;
    }
    g_assert_cmpuint(passed, >, 1000);
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/json/refused", test_refused);
    g_test_add_func("/json/exact", test_exact);
    g_test_add_func("/json/depth", test_depth);
    g_test_add_func("/json/writer", test_writer);
    g_test_add_func("/json/any-string-survives", test_any_string_survives);
    g_test_add_func("/json/whatever-passes-parses", test_whatever_passes_parses);
    return g_test_run();
}
