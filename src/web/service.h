/* The routes of `trestle web`: the MCP endpoint, its metadata, the consent page and health. */
#pragma once

#include "transport/http.h"
#include "web/environment.h"

typedef struct TrWebService TrWebService;

/* Checks the database and the issuer. An issuer that cannot be reached is only logged, as it may
 * come back. @config must outlive the service. Blocks. */
TrWebService *tr_web_service_new(const TrWebConfig *config, GError **error);
/* After the HTTP server has been freed. */
void tr_web_service_free(TrWebService *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrWebService, tr_web_service_free)

/* For tr_http_server_new(), with a TrWebService as the data. */
extern const TrHttpService tr_web_routes;
