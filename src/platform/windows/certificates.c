/* libpq and the MariaDB connector use OpenSSL, which reads roots from a file. */
#include "platform/folders.h"
#include "platform/system.h"
#include "platform/windows/win32.h"

#include <wincrypt.h>

static void
append_pem(GString *pem, const CERT_CONTEXT *certificate)
{
    DWORD format = CRYPT_STRING_BASE64HEADER | CRYPT_STRING_NOCR;
    DWORD size = 0;
    CryptBinaryToStringA(certificate->pbCertEncoded, certificate->cbCertEncoded, format, NULL,
                         &size);
    g_autofree char *text = g_malloc0(size + 1);
    CryptBinaryToStringA(certificate->pbCertEncoded, certificate->cbCertEncoded, format, text,
                         &size);
    g_string_append(pem, text);
}

char *
tr_system_root_certificates(void)
{
    HCERTSTORE store = CertOpenSystemStoreW(0, L"ROOT");
    if (store == NULL)
        return NULL;
    g_autoptr(GString) pem = g_string_new(NULL);
    for (const CERT_CONTEXT *root = NULL; (root = CertEnumCertificatesInStore(store, root));)
        append_pem(pem, root);
    CertCloseStore(store, 0);

    /* An unchanged file is left alone, since another Trestle may be reading it. */
    g_autofree char *path = tr_folder_path(TR_FOLDER_TRESTLE_STATE, "roots.pem", NULL);
    g_autofree char *saved = NULL;
    gboolean current =
        g_file_get_contents(path, &saved, NULL, NULL) && g_str_equal(saved, pem->str);
    if (pem->len == 0 || !(current || tr_file_replace(path, pem->str, -1, TR_FILE_PRIVATE, NULL)))
        return NULL;
    return g_steal_pointer(&path);
}
