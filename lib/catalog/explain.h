// Explains why a row of a catalog matrix runs or does not run, as `gather --why` prints it.

#ifndef MUSTER_LIB_CATALOG_EXPLAIN_H_
#define MUSTER_LIB_CATALOG_EXPLAIN_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/filter/rules.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"

namespace muster::catalog {

// Whether one row runs in some scenarios, and why.
struct Verdict {
  std::string matrix;
  plan::Coordinates key;
  std::vector<MatrixScenario> scenarios;
  bool runs = false;
  std::vector<plan::Reason> reasons;
};

// Reads "model=dl3,backend=portable". A value may be given by its label.
absl::StatusOr<plan::Coordinates> ParseRowQuery(const Catalog& catalog, std::string_view text);

// Explains each row of the matrix that has all the values of `query`. Scenarios with the same
// answer share a verdict.
absl::StatusOr<std::vector<Verdict>> ExplainRows(const Catalog& catalog, const Matrix& matrix,
                                                 std::span<const MatrixScenario> scenarios,
                                                 const plan::Coordinates& query);

// Returns the rules that removed a row, or else what put it in and gave it its settings.
std::vector<plan::Reason> ReasonsFor(const Expansion& expansion, const Candidate& candidate);

// Returns a rule's reason, issue and expiry in one line.
std::string NoteOf(const filter::Rule& rule);

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_EXPLAIN_H_
