/* Starts Trestle as a client does: by the launcher, with few variables, and speaking MCP. */
#include "doctor/checks.h"

#include "base/error.h"
#include "base/json-reader.h"
#include "clients/launch.h"
#include "config.h"
#include "platform/child.h"

#define ANSWER_SECONDS 20

static const char requests[] =
    "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\",\"params\":{\"protocolVersion\":"
    "\"2025-11-25\",\"capabilities\":{},\"clientInfo\":{\"name\":\"trestle-doctor\",\"version\":"
    "\"" TR_VERSION "\"}}}\n"
    "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n"
    "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"tools/list\"}\n";

/* What the strictest clients, those built on the official SDKs, pass on. */
static const char *const always_passed[] = {
    "APPDATA", "HOME",         "HOMEDRIVE", "HOMEPATH",    "LOCALAPPDATA", "LOGNAME",
    "PATH",    "PROGRAMFILES", "SHELL",     "SYSTEMDRIVE", "SYSTEMROOT",   "TEMP",
    "TERM",    "USER",         "USERNAME",  "USERPROFILE", NULL,
};

static gboolean
has_name(const char *const *names, const char *name)
{
    return names != NULL && g_strv_contains(names, name);
}

static char **
client_environment(const TrLaunch *launch)
{
    g_auto(GStrv) names = g_listenv();
    g_autoptr(GStrvBuilder) changes = g_strv_builder_new();
    for (char **name = names; *name != NULL; name++) {
        g_autofree char *upper = g_ascii_strup(*name, -1);
        if (!has_name(always_passed, upper) &&
            !has_name((const char *const *)launch->needed, *name) &&
            !has_name((const char *const *)launch->optional, *name))
            g_strv_builder_add(changes, *name);
    }
    if (launch->env != NULL)
        g_strv_builder_addv(changes, (const char **)launch->env);
    return g_strv_builder_end(changes);
}

typedef struct {
    GMainLoop *loop;
    GBytes *output, *errors;
} Exchange;

static void
on_ended(GObject *child, GAsyncResult *result, gpointer data)
{
    Exchange *exchange = data;
    g_subprocess_communicate_finish(G_SUBPROCESS(child), result, &exchange->output,
                                    &exchange->errors, NULL);
    g_main_loop_quit(exchange->loop);
}

static gboolean
on_late(gpointer child)
{
    g_subprocess_force_exit(child);
    return G_SOURCE_REMOVE;
}

static char *
take_text(GBytes *bytes)
{
    g_autoptr(GBytes) taken = bytes;
    gsize size = 0;
    const char *data = taken != NULL ? g_bytes_get_data(taken, &size) : NULL;
    return g_strstrip(g_utf8_make_valid(size > 0 ? data : "", (gssize)size));
}

/* Sends the requests, ends the input, and collects all that @child prints. */
static void
converse(GSubprocess *child, char **output, char **errors)
{
    g_autoptr(GMainContext) context = g_main_context_new();
    g_autoptr(GMainLoop) loop = g_main_loop_new(context, FALSE);
    g_autoptr(GSource) deadline = g_timeout_source_new_seconds(ANSWER_SECONDS);
    g_autoptr(GBytes) input = g_bytes_new_static(requests, sizeof requests - 1);
    Exchange exchange = {.loop = loop};
    g_source_set_callback(deadline, on_late, child, NULL);
    g_source_attach(deadline, context);
    g_main_context_push_thread_default(context);
    g_subprocess_communicate_async(child, input, NULL, on_ended, &exchange);
    g_main_loop_run(loop);
    g_main_context_pop_thread_default(context);
    g_source_destroy(deadline);
    *output = take_text(exchange.output);
    *errors = take_text(exchange.errors);
}

/* Returns the number of tools listed, or 0. Any line that is not JSON would break a client. */
static guint
count_tools(const char *output)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    guint count = 0;
    for (char **line = lines; *line != NULL; line++) {
        g_autoptr(JsonNode) message = tr_json_parse(*line, -1, NULL);
        if (message == NULL)
            return 0;
        JsonArray *tools =
            tr_json_get_array(tr_json_get_object(tr_json_as_object(message), "result"), "tools");
        if (tools != NULL)
            count = json_array_get_length(tools);
    }
    return count;
}

void
tr_check_launcher(const TrDoctorScope *scope, GPtrArray *findings)
{
    const char *title = _("Launcher");
    g_autoptr(GError) error = NULL;
    g_autoptr(TrLaunch) launch = tr_launch_new(scope->words, TR_OS_RUNNING, NULL, &error);
    g_auto(GStrv) environment = launch != NULL ? client_environment(launch) : NULL;
    g_autoptr(GSubprocess) child = NULL;
    if (launch != NULL)
        child = tr_child_start((const char *const *)launch->argv, (const char *const *)environment,
                               G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                   G_SUBPROCESS_FLAGS_STDERR_PIPE,
                               TR_CHILD_DEFAULT, &error);
    if (child == NULL) {
        tr_finding_add(findings, TR_VERDICT_FAULT, title, error->message,
                       _("A client could not start Trestle."));
        return;
    }

    g_autofree char *command = g_strjoinv(" ", launch->argv);
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;
    converse(child, &output, &errors);
    guint tools = count_tools(output);
    if (tools > 0)
        tr_finding_add(findings, TR_VERDICT_OK, title, NULL,
                       ngettext("`%s` starts, and offers %u tool.",
                                "`%s` starts, and offers %u tools.", tools),
                       command, tools);
    else
        tr_finding_add(findings, TR_VERDICT_FAULT, title,
                       *errors != '\0' ? errors : _("Install Trestle again."),
                       _("`%s` does not answer as an MCP server."), command);
}
