/* trestle mcp */
#include "base/error.h"
#include "base/variable.h"
#include "cli/command.h"
#include "cli/server.h"
#include "platform/process.h"
#include "transport/loopback.h"
#include "transport/stdio.h"

#include <stdio.h>

static gboolean
serve_http(const TrServer *server, guint16 port, const char *token_variable, GError **error)
{
    const char *token = g_getenv(token_variable);
    if (!tr_loopback_token_is_valid(token))
        return tr_fail(error, TR_ERROR_INVALID,
                       _("Set %s to a secret of %d or more ASCII characters, with no spaces. "
                         "`openssl rand -hex 32` makes one."),
                       token_variable, TR_TOKEN_MIN_LENGTH);
    const gboolean *must_stop = tr_command_watch_for_stop();
    g_autoptr(TrLoopback) loopback = tr_loopback_new(server, port, token, error);
    if (loopback == NULL)
        return FALSE;
    fprintf(stderr, _("Trestle is listening at %s\n"), tr_loopback_url(loopback));
    fflush(stderr);
    while (!*must_stop)
        g_main_context_iteration(NULL, TRUE);
    return TRUE;
}

gboolean
tr_command_mcp(char ***args, GError **error)
{
    g_auto(TrSource) source = {0};
    g_autofree char *option = NULL;
    const GOptionEntry entries[] = {
        {"port", 0, 0, G_OPTION_ARG_STRING, &option,
         N_("Serve HTTP on 127.0.0.1, with the token in TRESTLE_TOKEN; 0 takes a free port"), "N"},
        {0},
    };
    if (!tr_command_parse(args, NULL, _("Serves MCP on standard input and output, or over HTTP."),
                          entries, &source, 0, error))
        return FALSE;

    const char *port_variable = source.workbench ? tr_variable_get("PGWB_MCP_PORT", NULL) : NULL;
    gboolean from_variables = option == NULL && port_variable != NULL;
    const char *port_text = from_variables ? port_variable : option;
    guint64 port = 0;
    if (port_text != NULL &&
        !g_ascii_string_to_unsigned(port_text, 10, 0, G_MAXUINT16, &port, NULL))
        return tr_fail(error, from_variables ? TR_ERROR_INVALID : TR_ERROR_USAGE,
                       _("%s must be a whole number from %s to %s."),
                       from_variables ? "PGWB_MCP_PORT" : "--port", "0", "65535");

    g_autoptr(TrServer) server = tr_server_for_source(&source, error);
    if (server == NULL)
        return FALSE;
    if (port_text != NULL)
        return serve_http(server, (guint16)port,
                          from_variables ? "PGWB_MCP_TOKEN" : "TRESTLE_TOKEN", error);
    if (tr_platform_is_terminal(0))
        fputs(_("Trestle is waiting for an AI client on standard input. To try it by hand, press "
                "Ctrl+C and run `trestle call`.\n"),
              stderr);
    tr_stdio_serve(server);
    return TRUE;
}
