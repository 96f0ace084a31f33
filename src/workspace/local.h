/* What the local tools need of a TrWorkspace. */
#pragma once

#include "workspace/store/file-store.h"
#include "workspace/workspace.h"

/* Returns (transfer full) the store. For the demo, the first call makes its private copy. */
TrStore *tr_workspace_open(TrWorkspace *workspace, TrStoreAccess access, GCancellable *cancel,
                           GError **error);

const TrDatabases *tr_workspace_get_databases(const TrWorkspace *workspace);
