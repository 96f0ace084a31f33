/* trestle demo: starts `trestle mcp --demo` as a client would, and shows what it answers. */
#include "base/error.h"
#include "base/json-reader.h"
#include "base/json-writer.h"
#include "cli/command.h"
#include "cli/print.h"
#include "platform/child.h"
#include "platform/process.h"

#include <stdio.h>

typedef struct {
    const char *title;
    const char *tool;
    const char *args; /* JSON */
    gboolean refused; /* the point of this stop is its error */
} Stop;

static const Stop tour[] = {
    {N_("Search the workspace"), "workspace_search", "{\"query\":\"renew\"}"},
    {N_("Read an ERD, in few tokens"), "document_read", "{\"type\":\"diagrams\",\"uid\":\"1\"}"},
    {N_("See where the live database has drifted from it"), "erd_compare", "{\"uid\":\"1\"}"},
    {N_("Query that database"), "db_query_read_only",
     "{\"sql\":\"SELECT name, count(*) AS loans FROM tools JOIN loans ON tool_id = tools.id "
     "GROUP BY name ORDER BY loans DESC, name LIMIT 3\"}"},
    {N_("A write is refused"), "db_query_read_only", "{\"sql\":\"DELETE FROM loans\"}", TRUE},
};

typedef struct {
    GOutputStream *requests;
    GDataInputStream *responses;
    gint64 last_id;
} Client;

/* Returns (transfer full) the result of one request. @params is JSON members, without braces. */
static JsonObject *
ask(Client *client, const char *method, const char *params, GError **error)
{
    g_autoptr(GString) line = g_string_new("{\"jsonrpc\":\"2.0\"");
    tr_json_int(line, "id", ++client->last_id);
    tr_json_string(line, "method", method);
    tr_json_begin_object(line, "params");
    g_string_append(line, params);
    tr_json_raw(line, "_meta",
                "{\"io.modelcontextprotocol/protocolVersion\":\"2026-07-28\","
                "\"io.modelcontextprotocol/clientCapabilities\":{}}",
                -1);
    g_string_append(line, "}}\n");
    g_autofree char *answer = NULL;
    if (g_output_stream_write_all(client->requests, line->str, line->len, NULL, NULL, NULL))
        answer = g_data_input_stream_read_line(client->responses, NULL, NULL, NULL);
    g_autoptr(JsonNode) root = answer != NULL ? tr_json_parse(answer, -1, NULL) : NULL;
    JsonObject *result = tr_json_get_object(tr_json_as_object(root), "result");
    if (result == NULL)
        return tr_fail_null(error, TR_ERROR_FAILED,
                            _("The demo server did not answer. Run `trestle doctor --demo`."));
    return json_object_ref(result);
}

static gboolean
show_stop(Client *client, const Stop *stop, GError **error)
{
    g_autoptr(GString) params = g_string_new(NULL);
    tr_json_string(params, "name", stop->tool);
    tr_json_raw(params, "arguments", stop->args, -1);
    gint64 started = g_get_monotonic_time();
    g_autoptr(JsonObject) result = ask(client, "tools/call", params->str, error);
    if (result == NULL)
        return FALSE;
    double ms = (double)(g_get_monotonic_time() - started) / 1000;

    JsonObject *block = json_array_get_object_element(tr_json_get_array(result, "content"), 0);
    const char *text = tr_json_get_string(block, "text");
    if (tr_json_get_bool(result, "isError", FALSE) != stop->refused)
        return tr_fail(error, TR_ERROR_FAILED, "%s: %s", stop->tool, text);
    printf("\n## %s\n> %s %s  (%.1f ms)\n", _(stop->title), stop->tool, stop->args, ms);
    tr_print_result(text);
    return TRUE;
}

static gboolean
show_tour(GSubprocess *server, gint64 started, GError **error)
{
    g_autoptr(GDataInputStream) responses =
        g_data_input_stream_new(g_subprocess_get_stdout_pipe(server));
    Client client = {g_subprocess_get_stdin_pipe(server), responses};
    g_autoptr(JsonObject) list = ask(&client, "tools/list", "", error);
    if (list == NULL)
        return FALSE;
    printf(_("Started `trestle mcp --demo`, as an AI client would. It listed %u tools after "
             "%.0f ms.\n"),
           json_array_get_length(tr_json_get_array(list, "tools")),
           (double)(g_get_monotonic_time() - started) / 1000);
    for (gsize i = 0; i < G_N_ELEMENTS(tour); i++) {
        if (!show_stop(&client, &tour[i], error))
            return FALSE;
    }
    return TRUE;
}

gboolean
tr_command_demo(char ***args, GError **error)
{
    if (!tr_command_parse(args, NULL, _("Shows a short tour of real calls, on built-in data."),
                          NULL, NULL, 0, error))
        return FALSE;
    g_autofree char *program = tr_platform_own_path();
    gint64 started = g_get_monotonic_time();
    g_autoptr(GSubprocess) server = tr_child_start(
        (const char *[]){program, "mcp", "--demo", NULL}, NULL,
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, TR_CHILD_DEFAULT, error);
    if (server == NULL)
        return FALSE;
    gboolean shown = show_tour(server, started, error);
    g_output_stream_close(g_subprocess_get_stdin_pipe(server), NULL, NULL);
    g_subprocess_wait(server, NULL, NULL);
    if (!shown)
        return FALSE;

    g_autofree char *on_path = g_find_program_in_path("trestle");
    g_autofree char *command = on_path != NULL ? g_strdup("trestle") : g_shell_quote(program);
    printf("\n## %s\n", _("Connect an AI client"));
    printf("%s\n  %s install claude-code --demo\n", _("To try this demo in a client:"), command);
    printf("%s\n  %s connection add shop postgres://me@localhost/shop\n  %s install claude-code\n",
           _("To use a database of your own:"), command, command);
    printf("%s\n  %s settings\n", _("Or do both in your browser, for any client:"), command);
    return TRUE;
}
