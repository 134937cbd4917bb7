// Writes the catalog for an imported matrix, and the job `name` that keeps its check names.

#ifndef MUSTER_LIB_IMPORTER_CATALOG_TEXT_H_
#define MUSTER_LIB_IMPORTER_CATALOG_TEXT_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/expr/value.h"
#include "lib/importer/source.h"

namespace muster::importer {

// GitHub names a gathered row by all of its values. If that would rename a check, returns a
// template for the job's `name` that gives every row the name that it had.
std::optional<std::string> NameThatKeepsChecks(const Source& source,
                                               std::span<const expr::Value> gathered);

struct Imported {
  std::string text;
  std::vector<expr::Value> rows;  // As gather prints them.
};

// Returns a catalog, after checking that it gathers the source's rows in their order.
absl::StatusOr<Imported> WriteCatalog(const Source& source);

}  // namespace muster::importer

#endif  // MUSTER_LIB_IMPORTER_CATALOG_TEXT_H_
