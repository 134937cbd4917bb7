#ifndef MUSTER_LIB_CATALOG_OCCASION_H_
#define MUSTER_LIB_CATALOG_OCCASION_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/catalog/catalog.h"

namespace muster::catalog {

// When a matrix is gathered.
struct Occasion {
  std::string event;
  std::string target_os;        // Empty for a matrix that lists none.
  SharedChanges changed_files;  // Null if they are not known.
};

// The four everyday events, and any other that the catalog's patterns name.
std::vector<std::string> EventsInUse(const Catalog& catalog);

// The matrix's systems, or one empty string if it lists none.
std::vector<std::string> SystemsOf(const Matrix& matrix);

// The system that is meant when the user names none: linux, or else the matrix's first.
std::string DefaultSystem(const Matrix& matrix);

// These fail with a spelling suggestion.
absl::StatusOr<const Matrix*> FindMatrix(const Catalog& catalog, std::string_view name);
absl::Status CheckSystem(const Matrix& matrix, const std::string& target_os);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_OCCASION_H_
