/* GNOME Keyring, KWallet and KeePassXC, through libsecret.
 *
 * Its secret_password_*() calls are not used: they take a locked keyring for a missing item, they
 * prompt, and in a Flatpak they use a private file instead of the person's keyring. */
#include "platform/keychain/backend.h"

#include "base/error.h"

#include <libsecret/secret.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUS_VARIABLE "DBUS_SESSION_BUS_ADDRESS"

/* A keyring that has not been unlocked yet shows no item to a search by the schema's name. */
static const SecretSchema schema = {
    "org.trestle.Trestle",
    SECRET_SCHEMA_DONT_MATCH_NAME,
    {{"application", SECRET_SCHEMA_ATTRIBUTE_STRING}, {"item", SECRET_SCHEMA_ATTRIBUTE_STRING}},
};

static gboolean
use_bus_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "bus", NULL);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISSOCK(status.st_mode) || status.st_uid != getuid())
        return FALSE;
    g_autofree char *escaped = g_dbus_address_escape_value(path);
    g_autofree char *address = g_strconcat("unix:path=", escaped, NULL);
    return g_setenv(BUS_VARIABLE, address, TRUE);
}

static gboolean
has_bus_address(void)
{
    const char *address = g_getenv(BUS_VARIABLE);
    /* A client that forwards a variable which is not set may pass its own ${...} on as it is. */
    return address != NULL && *address != '\0' && *address != '$';
}

void
tr_keychain_init(void)
{
    if (has_bus_address())
        return;
    const char *folder = g_getenv("XDG_RUNTIME_DIR");
    g_autofree char *usual_folder = g_strdup_printf("/run/user/%u", getuid());
    use_bus_in(folder != NULL && g_path_is_absolute(folder) ? folder : usual_folder);
}

static gboolean
fail_absent(GError **error)
{
    return tr_fail(error, TR_ERROR_UNAVAILABLE,
                   _("There is no keychain: no Secret Service, such as GNOME Keyring, KWallet or "
                     "KeePassXC, can be reached in this session. Start one, or save the connection "
                     "with --password-env NAME to take its password from a variable."));
}

static gboolean
fail_locked(GError **error)
{
    return tr_fail(error, TR_ERROR_REFUSED,
                   _("The keychain is locked. Unlock it, for example by running `trestle "
                     "connection test` on the desktop, and try again."));
}

static gboolean
fail_with(GError *cause, GError **error)
{
    if (g_error_matches(cause, SECRET_ERROR, SECRET_ERROR_IS_LOCKED))
        return fail_locked(error);
    g_dbus_error_strip_remote_error(cause);
    return tr_fail(error, TR_ERROR_FAILED,
                   _("The keychain failed (%s). Log out and in again to restart it."),
                   cause->message);
}

/* Each request has a session of its own, so a keyring that was restarted is found again. */
static SecretService *
open_service(const TrKeychainRequest *request, GError **error)
{
    /* With no address, GIO would try to launch a bus of its own. */
    g_autoptr(GDBusConnection) bus =
        has_bus_address() ? g_bus_get_sync(G_BUS_TYPE_SESSION, request->cancel, NULL) : NULL;
    SecretService *service = NULL;
    if (bus != NULL) {
        g_dbus_connection_set_exit_on_close(bus, FALSE);
        service = secret_service_open_sync(SECRET_TYPE_SERVICE, NULL, SECRET_SERVICE_OPEN_SESSION,
                                           request->cancel, NULL);
    }
    if (service == NULL)
        fail_absent(error);
    return service;
}

static SecretCollection *
default_keyring(SecretService *service, const TrKeychainRequest *request, GError **error)
{
    return secret_collection_for_alias_sync(service, SECRET_COLLECTION_DEFAULT,
                                            SECRET_COLLECTION_NONE, request->cancel, error);
}

/* Only a prompt can make a keyring where there is none, so that counts as locked. */
static gboolean
check_unlocked(SecretService *service, const TrKeychainRequest *request, gboolean needs_keyring,
               GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(SecretCollection) keyring = default_keyring(service, request, &cause);
    if (cause != NULL)
        return fail_with(cause, error);
    if (keyring == NULL)
        return !needs_keyring ||
               tr_fail(error, TR_ERROR_REFUSED,
                       _("The keychain has no default keyring yet. Create one in the desktop's "
                         "password program, or save the connection with --password-env NAME."));
    return !secret_collection_get_locked(keyring) || fail_locked(error);
}

static GHashTable *
attributes_of(const TrKeychainRequest *request)
{
    return secret_attributes_build(&schema, "application", "trestle", "item", request->item, NULL);
}

static SecretItem *
search(SecretService *service, const TrKeychainRequest *request, GError **error)
{
    g_autoptr(GHashTable) attributes = attributes_of(request);
    g_autolist(SecretItem) items = secret_service_search_sync(
        service, &schema, attributes, SECRET_SEARCH_NONE, request->cancel, error);
    return items != NULL ? g_object_ref(items->data) : NULL;
}

/* Sets @item to (transfer full) the unlocked item, or to NULL when there is none. */
static gboolean
find_item(SecretService *service, const TrKeychainRequest *request, SecretItem **item,
          GError **error)
{
    g_autoptr(GError) cause = NULL;
    *item = search(service, request, &cause);
    if (cause != NULL)
        return fail_with(cause, error);
    /* Some services list nothing while they are locked. */
    if (*item == NULL)
        return check_unlocked(service, request, FALSE, error);
    return !secret_item_get_locked(*item) || fail_locked(error);
}

/* A service may ask the person to confirm a change. When they dismiss its prompt, libsecret sets no
 * error and can even report success, so only a search shows what happened. */
static gboolean
check_changed(SecretService *service, const TrKeychainRequest *request, gboolean should_exist,
              GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(SecretItem) item = search(service, request, &cause);
    if (cause != NULL)
        return fail_with(cause, error);
    return (item != NULL) == should_exist ||
           tr_fail(error, TR_ERROR_FAILED,
                   _("The keychain did not make the change. Try again, and confirm its prompt."));
}

gboolean
tr_keychain_backend_check(TrKeychainRequest *request, GError **error)
{
    g_autoptr(SecretService) service = open_service(request, error);
    return service != NULL && check_unlocked(service, request, TRUE, error);
}

gboolean
tr_keychain_backend_lookup(TrKeychainRequest *request, GError **error)
{
    g_autoptr(SecretService) service = open_service(request, error);
    g_autoptr(SecretItem) item = NULL;
    g_autoptr(GError) cause = NULL;
    if (service == NULL || !find_item(service, request, &item, error))
        return FALSE;
    if (item == NULL)
        return TRUE;
    if (!secret_item_load_secret_sync(item, request->cancel, &cause))
        return fail_with(cause, error);
    g_autoptr(SecretValue) value = secret_item_get_secret(item);
    if (value == NULL) /* it was locked a moment ago */
        return fail_locked(error);
    gsize length = 0;
    const char *bytes = secret_value_get(value, &length);
    request->secret = g_strndup(bytes, length);
    return TRUE;
}

gboolean
tr_keychain_backend_store(TrKeychainRequest *request, GError **error)
{
    g_autoptr(SecretService) service = open_service(request, error);
    if (service == NULL || !check_unlocked(service, request, TRUE, error))
        return FALSE;
    g_autoptr(GHashTable) attributes = attributes_of(request);
    g_autoptr(SecretValue) value = secret_value_new(request->secret, -1, "text/plain");
    g_autoptr(GError) cause = NULL;
    secret_service_store_sync(service, &schema, attributes, SECRET_COLLECTION_DEFAULT,
                              request->label, value, request->cancel, &cause);
    return cause != NULL ? fail_with(cause, error) : check_changed(service, request, TRUE, error);
}

gboolean
tr_keychain_backend_remove(TrKeychainRequest *request, GError **error)
{
    g_autoptr(SecretService) service = open_service(request, error);
    g_autoptr(SecretItem) item = NULL;
    g_autoptr(GError) cause = NULL;
    if (service == NULL || !find_item(service, request, &item, error))
        return FALSE;
    if (item == NULL)
        return TRUE;
    secret_item_delete_sync(item, request->cancel, &cause);
    return cause != NULL ? fail_with(cause, error) : check_changed(service, request, FALSE, error);
}

/* Whatever comes of the prompt, the step itself then says how things stand. */
gboolean
tr_keychain_backend_prompt(TrKeychainStep *step, TrKeychainRequest *request, GError **error)
{
    g_autoptr(SecretService) service = open_service(request, error);
    if (service == NULL)
        return FALSE;
    g_autoptr(SecretItem) item = search(service, request, NULL);
    g_autoptr(SecretCollection) keyring = default_keyring(service, request, NULL);
    GList locked = {.data = item != NULL ? (gpointer)item : (gpointer)keyring};
    if (locked.data != NULL) {
        secret_service_unlock_sync(service, &locked, request->cancel, NULL, NULL);
        return step(request, error);
    }
    G_GNUC_UNUSED g_autoptr(SecretCollection) created =
        secret_collection_create_sync(service, _("Default keyring"), SECRET_COLLECTION_DEFAULT,
                                      SECRET_COLLECTION_CREATE_NONE, request->cancel, NULL);
    return step(request, error);
}
