// Lookup tables that all expansions of a catalog share, so that each pays only for its own rows.

#ifndef MUSTER_LIB_CATALOG_INDEX_H_
#define MUSTER_LIB_CATALOG_INDEX_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/covering.h"
#include "lib/catalog/expansion.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"

namespace muster::catalog {

struct Index {
  static constexpr size_t kAffectedPosition = 2;  // In a row, after its axes.

  // Returns the catalog's index, which is built on first use.
  static const Index& Of(const Catalog& catalog);

  explicit Index(const Catalog& catalog);

  // Returns an empty row of the matrix. `axes` are its first dimensions, and have no values yet.
  filter::RowKeys StartRow(const Catalog& catalog, const std::vector<const Axis*>& axes,
                           const Matrix& matrix, const MatrixScenario& scenario) const;

  absl::flat_hash_map<std::string, int> systems;  // Of all matrices.
  // Its dimensions are the axes, the matrix, the event, being affected and the system.
  filter::KeyTable keys;
  filter::RuleSet rules;
  std::vector<filter::Matcher> members;    // By matrix: its `where`.
  std::vector<filter::Matcher> supported;  // By model: its backends.
  std::vector<std::string> events_in_use;
  int64_t matrices_and_systems = 0;
  bool asks_affected = false;
  bool has_samples = false;
  mutable Sampler sampler;

  std::vector<int> counting;  // 0, 1, 2 and so on, as far as the longest axis goes.
  std::vector<int> backend_of_flow;
  std::vector<std::vector<int>> flows_of_backend;
  std::vector<int> backends_with_flows;
};

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_INDEX_H_
