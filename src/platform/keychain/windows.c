/* Windows Credential Manager. It is open whenever its user is logged on, so it never prompts. */
#include "platform/keychain/backend.h"

#include "base/error.h"

#include <string.h>
#include <windows.h>
/* After windows.h, which it needs. */
#include <wincred.h>

void
tr_keychain_init(void)
{
}

static gunichar2 *
target_of(const char *item)
{
    g_autofree char *target = g_strconcat("Trestle/", item, NULL);
    return g_utf8_to_utf16(target, -1, NULL, NULL, NULL);
}

static gboolean
fail_with(DWORD code, GError **error)
{
    if (code == ERROR_NO_SUCH_LOGON_SESSION)
        return tr_fail(error, TR_ERROR_UNAVAILABLE,
                       _("There is no keychain: this logon, such as one over SSH with a key, has "
                         "no Credential Manager. Log on with a password, or save the connection "
                         "with --password-env NAME."));
    g_autofree char *reason = g_win32_error_message((gint)code);
    return tr_fail(error, TR_ERROR_FAILED,
                   _("The keychain failed (%s). Log out and in again to restart it."), reason);
}

static gboolean
missing_or_fail(GError **error)
{
    DWORD code = GetLastError();
    return code == ERROR_NOT_FOUND || fail_with(code, error);
}

gboolean
tr_keychain_backend_lookup(TrKeychainRequest *request, GError **error)
{
    g_autofree gunichar2 *target = target_of(request->item != NULL ? request->item : "check");
    CREDENTIALW *credential = NULL;
    if (!CredReadW(target, CRED_TYPE_GENERIC, 0, &credential))
        return missing_or_fail(error);
    request->secret =
        g_strndup((const char *)credential->CredentialBlob, credential->CredentialBlobSize);
    CredFree(credential);
    return TRUE;
}

gboolean
tr_keychain_backend_check(TrKeychainRequest *request, GError **error)
{
    return tr_keychain_backend_lookup(request, error);
}

gboolean
tr_keychain_backend_store(TrKeychainRequest *request, GError **error)
{
    g_autofree gunichar2 *target = target_of(request->item);
    g_autofree char *short_label = g_utf8_substring(
        request->label, 0, MIN(g_utf8_strlen(request->label, -1), CRED_MAX_STRING_LENGTH / 2 - 1));
    g_autofree gunichar2 *label = g_utf8_to_utf16(short_label, -1, NULL, NULL, NULL);
    CREDENTIALW credential = {
        .Type = CRED_TYPE_GENERIC,
        .TargetName = target,
        .Comment = label,
        .UserName = label, /* the only other text that the Control Panel shows */
        .CredentialBlobSize = (DWORD)strlen(request->secret),
        .CredentialBlob = (BYTE *)request->secret,
        .Persist = CRED_PERSIST_LOCAL_MACHINE,
    };
    return CredWriteW(&credential, 0) || fail_with(GetLastError(), error);
}

gboolean
tr_keychain_backend_remove(TrKeychainRequest *request, GError **error)
{
    g_autofree gunichar2 *target = target_of(request->item);
    return CredDeleteW(target, CRED_TYPE_GENERIC, 0) || missing_or_fail(error);
}

gboolean
tr_keychain_backend_prompt(TrKeychainStep *step, TrKeychainRequest *request, GError **error)
{
    return step(request, error);
}
