/* What the page can ask for. Each action takes a JSON object and gives one. */
#pragma once

#include "base/error.h"
#include "base/json-reader.h"
#include "base/json-writer.h"
#include "clients/status.h"
#include "settings/managed.h"
#include "transport/http.h"

typedef struct {
    JsonObject *in;
    GString *out;      /* inside the open object of the answer */
    const char *field; /* on failure: the form field that the error belongs beside, or NULL */
    TrManaged *managed;
    GCancellable *cancel;
} TrApiCall;

/* Runs on the request's thread, and may block. */
typedef gboolean TrApiAction(TrApiCall *call, GError **error);

/* Replies to a POST to /api/ACTION from a caller who has been admitted. */
void tr_api_handle(TrHttpRequest *request, TrManaged *managed);

/* The string @key of the call, or "" when it has none. */
const char *tr_api_text(const TrApiCall *call, const char *key);

/* Writes an array of the sentences in @notes, which may be NULL. */
void tr_api_write_notes(TrApiCall *call, const GPtrArray *notes);

void tr_api_write_status(GString *out, const char *key, const TrEntryStatus *status,
                         const char *label);

TrApiAction tr_api_list_clients, tr_api_show_client, tr_api_preview_change, tr_api_apply_change;
TrApiAction tr_api_list_connections, tr_api_parse_url, tr_api_save_connection,
    tr_api_test_connection, tr_api_remove_connection;
TrApiAction tr_api_show_project, tr_api_save_project, tr_api_install_in_project,
    tr_api_suggest_folders, tr_api_start_server, tr_api_stop_server;
