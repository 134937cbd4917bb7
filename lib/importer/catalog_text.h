// Writes the catalog for an imported matrix.

#ifndef MUSTER_LIB_IMPORTER_CATALOG_TEXT_H_
#define MUSTER_LIB_IMPORTER_CATALOG_TEXT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/expr/value.h"
#include "lib/importer/source.h"

namespace muster::importer {

struct Imported {
  std::string text;
  std::vector<expr::Value> rows;  // As gather prints them.
};

// Returns a catalog, after checking that it gathers the source's rows in their order.
absl::StatusOr<Imported> WriteCatalog(const Source& source);

}  // namespace muster::importer

#endif  // MUSTER_LIB_IMPORTER_CATALOG_TEXT_H_
