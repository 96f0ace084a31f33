/* The page's own files and its translations. None of them is secret. */
#pragma once

#include "transport/http.h"

/* Replies to a GET. */
void tr_pages_serve(TrHttpRequest *request);
