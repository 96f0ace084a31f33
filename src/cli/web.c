#include "base/error.h"
#include "cli/command.h"
#include "platform/process.h"
#include "web/service.h"

#define DRAIN_SECONDS 30

static gboolean
quit(gpointer loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

gboolean
tr_command_web(char ***args, GError **error)
{
    int port = G_MININT;
    g_autofree char *listen = NULL;
    const GOptionEntry entries[] = {
        {"port", 0, 0, G_OPTION_ARG_INT, &port,
         N_("Listen on this port (default: 3102, or that of an http MCP_PUBLIC_URL)"), "N"},
        {"listen", 0, 0, G_OPTION_ARG_STRING, &listen,
         N_("Listen on this IP address (default: 127.0.0.1)"), N_("ADDRESS")},
        {0},
    };
    if (!tr_command_parse(
            args, "",
            _("Serves the Web App's workspaces, read-only, behind OAuth 2.1. It needs "
              "MCP_PUBLIC_URL, DATABASE_URL, and either SUPABASE_URL with "
              "SUPABASE_ANON_KEY or MCP_AUTH_ISSUER_URL."),
            entries, NULL, 0, error))
        return FALSE;
    const char *address = listen != NULL ? listen : "127.0.0.1";
    if (port != G_MININT && (port < 0 || port > G_MAXUINT16))
        return tr_fail(error, TR_ERROR_USAGE, _("--port takes a number from 0 to 65535."));
    if (!g_hostname_is_ip_address(address))
        return tr_fail(error, TR_ERROR_USAGE,
                       _("--listen takes an IP address, such as 127.0.0.1 or 0.0.0.0."));

    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(TrWebConfig) config = tr_web_config_read(environment, error);
    g_autoptr(TrWebService) service = config != NULL ? tr_web_service_new(config, error) : NULL;
    if (service == NULL)
        return FALSE;

    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    tr_platform_on_stop(quit, loop);
    g_autoptr(TrHttpServer) server =
        tr_http_server_new(address, port != G_MININT ? (guint16)port : config->usual_port,
                           &tr_web_routes, service, error);
    if (server == NULL)
        return FALSE;
    g_autofree char *local = g_uri_join(G_URI_FLAGS_NONE, "http", NULL, address,
                                        tr_http_server_port(server), "", NULL, NULL);
    /* TRANSLATORS: the public address, then the one that a proxy should forward to. */
    g_printerr(_("Serving %s on %s\n"), config->resource, local);
    g_main_loop_run(loop);
    tr_http_server_drain(server, DRAIN_SECONDS);
    return TRUE;
}
