/* The macOS login keychain. */
#include "platform/keychain/backend.h"

#include "base/error.h"

#include <Security/Security.h>
#include <string.h>

/* The login keychain has no newer way to forbid prompts. */
G_GNUC_BEGIN_IGNORE_DEPRECATIONS
static void
set_prompts(gboolean allowed)
{
    SecKeychainSetUserInteractionAllowed((Boolean)allowed);
}
G_GNUC_END_IGNORE_DEPRECATIONS

void
tr_keychain_init(void)
{
    set_prompts(FALSE);
}

static gboolean
check_status(OSStatus status, GError **error)
{
    switch (status) {
    case errSecSuccess:
    case errSecItemNotFound:
        return TRUE;
    case errSecInteractionNotAllowed:
    case errSecAuthFailed:
    case errSecUserCanceled:
        return tr_fail(error, TR_ERROR_REFUSED,
                       _("The keychain is locked, or does not trust this version of Trestle yet. "
                         "Run `trestle connection test` and choose Always Allow."));
    case errSecNoDefaultKeychain:
        return tr_fail(error, TR_ERROR_UNAVAILABLE,
                       _("There is no keychain for this user. Log in on the desktop once, or save "
                         "the connection with --password-env NAME."));
    default: {
        g_autofree char *reason = g_strdup_printf("OSStatus %d", (int)status);
        return tr_fail(error, TR_ERROR_FAILED,
                       _("The keychain failed (%s). Log out and in again to restart it."), reason);
    }
    }
}

static CFMutableDictionaryRef
new_dictionary(void)
{
    return CFDictionaryCreateMutable(NULL, 0, &kCFTypeDictionaryKeyCallBacks,
                                     &kCFTypeDictionaryValueCallBacks);
}

static void
set_text(CFMutableDictionaryRef dictionary, CFStringRef key, const char *text)
{
    CFStringRef value = CFStringCreateWithCString(NULL, text, kCFStringEncodingUTF8);
    CFDictionarySetValue(dictionary, key, value);
    CFRelease(value);
}

static CFMutableDictionaryRef
new_query(const char *item)
{
    CFMutableDictionaryRef query = new_dictionary();
    CFDictionarySetValue(query, kSecClass, kSecClassGenericPassword);
    set_text(query, kSecAttrService, "org.trestle.Trestle");
    set_text(query, kSecAttrAccount, item);
    return query;
}

static void
set_content(CFMutableDictionaryRef dictionary, const TrKeychainRequest *request)
{
    CFDataRef data =
        CFDataCreate(NULL, (const UInt8 *)request->secret, (CFIndex)strlen(request->secret));
    CFDictionarySetValue(dictionary, kSecValueData, data);
    CFRelease(data);
    set_text(dictionary, kSecAttrLabel, request->label);
}

gboolean
tr_keychain_backend_lookup(TrKeychainRequest *request, GError **error)
{
    CFMutableDictionaryRef query = new_query(request->item);
    CFDictionarySetValue(query, kSecReturnData, kCFBooleanTrue);
    CFTypeRef data = NULL;
    OSStatus status = SecItemCopyMatching(query, &data);
    CFRelease(query);
    if (status == errSecSuccess) {
        request->secret =
            g_strndup((const char *)CFDataGetBytePtr(data), (gsize)CFDataGetLength(data));
        CFRelease(data);
    }
    return check_status(status, error);
}

/* A search succeeds in a locked keychain too, so this asks for its state. */
gboolean
tr_keychain_backend_check(TrKeychainRequest *request, GError **error)
{
    SecKeychainStatus state = 0;
    G_GNUC_BEGIN_IGNORE_DEPRECATIONS
    OSStatus status = SecKeychainGetStatus(NULL, &state);
    G_GNUC_END_IGNORE_DEPRECATIONS
    if (status == errSecSuccess && (state & kSecUnlockStateStatus) == 0)
        status = errSecInteractionNotAllowed;
    return check_status(status, error);
}

gboolean
tr_keychain_backend_store(TrKeychainRequest *request, GError **error)
{
    CFMutableDictionaryRef query = new_query(request->item);
    CFMutableDictionaryRef changes = new_dictionary();
    set_content(changes, request);
    OSStatus status = SecItemUpdate(query, changes);
    if (status == errSecItemNotFound) {
        set_content(query, request);
        status = SecItemAdd(query, NULL);
    }
    CFRelease(changes);
    CFRelease(query);
    return check_status(status, error);
}

gboolean
tr_keychain_backend_remove(TrKeychainRequest *request, GError **error)
{
    CFMutableDictionaryRef query = new_query(request->item);
    OSStatus status = SecItemDelete(query);
    CFRelease(query);
    return check_status(status, error);
}

gboolean
tr_keychain_backend_prompt(TrKeychainStep *step, TrKeychainRequest *request, GError **error)
{
    set_prompts(TRUE);
    gboolean done = step(request, error);
    set_prompts(FALSE);
    return done;
}
