/* The fuzzers' check, on seeded damage to their seeds, so that each test run has it under ASan. */
#include "../fuzz/client-file.h"

#include <string.h>

#define ROUNDS 1500

static const char *const formats[][3] = {
    {"/client-editor/jsonc", "vscode", "client-jsonc"},
    {"/client-editor/toml", "codex", "client-toml"},
    {"/client-editor/yaml", "hermes", "client-yaml"},
};

static void
damage(GString *text, GRand *random)
{
    static const char marks[] = "{}[]\"',:=.#/*\\\n\r\t -&|";
    gssize at = g_rand_int_range(random, 0, (int)text->len);
    gssize length = g_rand_int_range(random, 1, 9);
    if (g_rand_boolean(random))
        g_string_erase(text, at, MIN(length, (gssize)text->len - at));
    else
        g_string_insert_c(text, at, marks[g_rand_int_range(random, 0, (int)strlen(marks))]);
}

static void
test_damage(gconstpointer data)
{
    const char *const *row = data;
    g_autofree char *path =
        g_test_build_filename(G_TEST_DIST, "../fuzz/seeds", row[2], "settings", NULL);
    g_autofree char *seed = NULL;
    g_assert_true(g_file_get_contents(path, &seed, NULL, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint edited = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) text = g_string_new(seed);
        for (int faults = round % 4; faults > 0; faults--)
            damage(text, random);
        edited += check_client_file(row[1], text->str, text->len);
    }
    /* A quarter are whole, and of the rest some are still valid. */
    g_assert_cmpuint(edited, >, ROUNDS / 4);
    g_assert_cmpuint(edited, <, ROUNDS);
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        g_test_add_data_func(formats[i][0], formats[i], test_damage);
    return g_test_run();
}
