#ifndef MUSTER_LIB_CATALOG_LOAD_H_
#define MUSTER_LIB_CATALOG_LOAD_H_

#include <optional>
#include <string>

#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/catalog/catalog.h"

namespace muster::catalog {

// Reads the catalog at `path` and all that it imports. If anything is wrong it returns nothing, and
// reports each file's first parse error and then every mistake of meaning, in reading order.
std::optional<Catalog> LoadCatalog(const FileTree& files, const std::string& path,
                                   Diagnostics& diagnostics);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_LOAD_H_
