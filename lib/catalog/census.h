#ifndef MUSTER_LIB_CATALOG_CENSUS_H_
#define MUSTER_LIB_CATALOG_CENSUS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/occasion.h"

namespace muster::catalog {

// How many jobs a matrix has on one occasion.
struct MatrixCount {
  std::string matrix;
  Occasion occasion;
  int64_t jobs = 0;
};

// The parts of a catalog that the user asked about. Absent means all.
struct Focus {
  // Fails if the matrix does not exist, or no matrix in focus has the system.
  absl::StatusOr<std::vector<const Matrix*>> Matrices(const Catalog& catalog) const;

  // By system, then event.
  std::vector<Occasion> Occasions(const Catalog& catalog, const Matrix& of) const;

  std::optional<std::string> matrix;
  std::optional<std::string> event;
  std::optional<std::string> target_os;
  SharedChanges changed_files;
};

absl::StatusOr<std::vector<MatrixCount>> CountJobs(const Catalog& catalog, const Focus& focus);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_CENSUS_H_
