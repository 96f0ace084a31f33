/* Serves the consent page. The browser talks to Supabase itself, so no password or login token
 * passes through Trestle. */
#pragma once

#include "transport/http.h"
#include "web/environment.h"

/* Whether @path is the page or one of its files. */
gboolean tr_consent_has(const char *path);
void tr_consent_serve(TrHttpRequest *request, const TrWebConfig *config);
