// Expands a whole catalog to count its jobs, and to find which rules and values have an effect.

#ifndef MUSTER_LIB_CATALOG_USAGE_H_
#define MUSTER_LIB_CATALOG_USAGE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/filter/rules.h"

namespace muster::catalog {

// The effect of a catalog's rules and values over all of its matrices, events and target systems.
// It points into the catalog.
struct Usage {
  struct OfRule {
    bool matched = false;
    bool removed = false;
    bool decided = false;  // It was the first to remove a row, or gave one a new value.
    int64_t rows = 0;      // For an override: the surviving rows that it matches.
  };
  struct Size {
    std::string scenario;
    int64_t jobs = 0;
    int64_t excluded = 0;  // Rows that only excludes remove.
  };
  // Rows to which two overrides give different values.
  struct Clash {
    int64_t rows = 0;
    std::string setting;
    std::string example;
  };

  OfRule Of(const filter::Rule& rule) const {
    return rules.contains(&rule) ? rules.at(&rule) : OfRule();
  }

  absl::flat_hash_map<const filter::Rule*, OfRule> rules;
  OrderedMap<std::pair<const filter::Rule*, const filter::Rule*>, Clash>
      clashes;  // The earlier first.
  Groups<const Matrix*, Size> sizes;
  int64_t most_jobs = 0;
  absl::flat_hash_set<const AxisValue*> covered;
  absl::flat_hash_map<const AxisValue*, const filter::Rule*>
      excluded_by;  // The last exclude of its rows.

  bool complete = true;  // False if a matrix was too large to expand.
  Diagnostics refusals;
};

Usage UsageOf(const Catalog& catalog);

// How many jobs a matrix has in one scenario.
struct MatrixCount {
  std::string matrix;
  MatrixScenario scenario;
  int64_t jobs = 0;
};

// The parts of a catalog that the user asked about. Absent means all.
struct Focus {
  // Fails if the matrix does not exist, or no matrix in focus has the system.
  absl::StatusOr<std::vector<const Matrix*>> Matrices(const Catalog& catalog) const;

  // Returns the scenarios in focus, ordered by target OS and then by event.
  std::vector<MatrixScenario> MatrixScenarios(const Catalog& catalog, const Matrix& of) const;

  std::optional<std::string> matrix;
  std::optional<std::string> event;
  std::optional<std::string> target_os;
  SharedChanges changed_files;
};

absl::StatusOr<std::vector<MatrixCount>> CountJobs(const Catalog& catalog, const Focus& focus);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_USAGE_H_
