#ifndef MUSTER_LIB_CATALOG_LOAD_H_
#define MUSTER_LIB_CATALOG_LOAD_H_

#include <memory>

#include "absl/status/statusor.h"
#include "lib/base/diagnostics.h"
#include "lib/catalog/catalog.h"
#include "lib/host/snapshot.h"

namespace muster::catalog {

// Reads the snapshot's catalog and all that it imports. Null if there is none. If anything in them
// is wrong it is null too, and reports each file's first parse error and then every mistake of
// meaning, in reading order. Fails if the files cannot be had.
absl::StatusOr<std::shared_ptr<const Catalog>> LoadCatalog(const Snapshot& snapshot,
                                                           Diagnostics& diagnostics);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_LOAD_H_
