// Loads a catalog and its imports from a snapshot of a repository.

#ifndef MUSTER_LIB_CATALOG_LOAD_H_
#define MUSTER_LIB_CATALOG_LOAD_H_

#include <memory>

#include "absl/status/statusor.h"
#include "lib/base/diagnostics.h"
#include "lib/catalog/catalog.h"
#include "lib/host/snapshot.h"

namespace muster::catalog {

// Returns the snapshot's catalog, or null if it has none or the catalog is invalid. For an invalid
// one, reports each file's first syntax error and then every other error, in reading order. Fails
// if the files cannot be read.
absl::StatusOr<std::shared_ptr<const Catalog>> LoadCatalog(const Snapshot& snapshot,
                                                           Diagnostics& diagnostics);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_LOAD_H_
