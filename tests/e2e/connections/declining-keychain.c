/* A Secret Service that asks before each change, as KeePassXC can, and whose user always says no.
 * GNOME Keyring never asks. It holds one item, which its argument names. */
#include <gio/gio.h>

#define OBJECT                                                                                     \
    "/org/freedesktop/secrets/only" /* the keyring, the item, the session and the prompt */

static GVariant *
answer(GDBusMessage *call, const char *item)
{
    const char *method = g_dbus_message_get_member(call);
    GVariant *body = g_dbus_message_get_body(call);
    g_autofree char *arguments = body != NULL ? g_variant_print(body, FALSE) : g_strdup("");

    if (g_str_equal(method, "GetAll"))
        return g_variant_new_parsed("({'Locked': <false>, 'Label': <'Only'>},)");
    if (g_str_equal(method, "OpenSession"))
        return strstr(arguments, "plain") != NULL ? g_variant_new_parsed("(<''>, %o)", OBJECT)
                                                  : NULL;
    if (g_str_equal(method, "ReadAlias") || g_str_equal(method, "Delete"))
        return g_variant_new("(o)", OBJECT);
    if (g_str_equal(method, "CreateItem"))
        return g_variant_new("(oo)", "/", OBJECT);
    if (g_str_equal(method, "SearchItems"))
        return strstr(arguments, item) != NULL ? g_variant_new_parsed("([%o], @ao [])", OBJECT)
                                               : g_variant_new_parsed("(@ao [], @ao [])");
    return g_variant_new("()");
}

static GDBusMessage *
serve(GDBusConnection *bus, GDBusMessage *message, gboolean incoming, gpointer item)
{
    if (!incoming || g_dbus_message_get_message_type(message) != G_DBUS_MESSAGE_TYPE_METHOD_CALL)
        return message;
    g_autoptr(GDBusMessage) call = message;
    GVariant *body = answer(call, item);
    g_autoptr(GDBusMessage) reply =
        body != NULL ? g_dbus_message_new_method_reply(call)
                     : g_dbus_message_new_method_error(
                           call, "org.freedesktop.DBus.Error.NotSupported", "No");
    if (body != NULL)
        g_dbus_message_set_body(reply, body);
    g_dbus_connection_send_message(bus, reply, G_DBUS_SEND_MESSAGE_FLAGS_NONE, NULL, NULL);

    if (g_str_equal(g_dbus_message_get_member(call), "Prompt")) {
        g_print("dismissed\n");
        g_dbus_connection_emit_signal(bus, NULL, OBJECT, "org.freedesktop.Secret.Prompt",
                                      "Completed", g_variant_new_parsed("(true, <@o '/'>)"), NULL);
    }
    return NULL;
}

static void
announce(GDBusConnection *bus, const char *name, gpointer data)
{
    g_print("ready\n");
}

int
main(int argc, char **argv)
{
    g_autoptr(GDBusConnection) bus = g_bus_get_sync(G_BUS_TYPE_SESSION, NULL, NULL);
    g_dbus_connection_add_filter(bus, serve, argv[1], NULL);
    g_bus_own_name_on_connection(bus, "org.freedesktop.secrets", G_BUS_NAME_OWNER_FLAGS_NONE,
                                 announce, NULL, NULL, NULL);
    for (;;)
        g_main_context_iteration(NULL, TRUE);
}
