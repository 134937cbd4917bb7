// Expands a catalog matrix into its rows for one event and target OS, and applies the rules.

#ifndef MUSTER_LIB_CATALOG_EXPANSION_H_
#define MUSTER_LIB_CATALOG_EXPANSION_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/base/diagnostics.h"
#include "lib/catalog/catalog.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"

namespace muster::catalog {

// The event, target OS and changed files that a matrix is gathered for.
struct MatrixScenario {
  std::string event;
  std::string target_os;        // Empty for a matrix that lists none.
  SharedChanges changed_files;  // Null if they are not known.
};

// Returns the four most common events, and any other that the catalog's patterns name.
std::vector<std::string> EventsInUse(const Catalog& catalog);

// Returns the matrix's `target_os` list, or one empty string if it has none.
std::vector<std::string> SystemsOf(const Matrix& matrix);

// Returns the target OS to use when the user names none: linux, or else the matrix's first.
std::string DefaultSystem(const Matrix& matrix);

// These fail for an unknown name, and suggest a spelling.
absl::StatusOr<const Matrix*> FindMatrix(const Catalog& catalog, std::string_view name);
absl::Status CheckSystem(const Matrix& matrix, const std::string& target_os);

// Expanding more combinations than this is refused.
inline constexpr int64_t kMaxCombinations = 100'000'000;

// Rules may take this many steps for each row, plus an equal share of the spare steps for each
// matrix and target OS. A step is about one pattern tried. This bounds the time for rules times
// rows.
inline constexpr int64_t kStepsPerRow = 2000;
inline constexpr int64_t kSpareSteps = 20'000'000;

// Returns an error if these matrices are too large to expand together. A matrix that is too large
// by itself does not count, since its own expansion reports that.
std::optional<Diagnostic> RefuseTogether(const Catalog& catalog,
                                         std::span<const Matrix* const> matrices);

// Converts such an error to a status whose message starts with the location.
absl::Status AsStatus(const Diagnostic& refusal);

// A possible row of a matrix, and what the rules decided about it. It is valid only during a visit.
struct Candidate {
  filter::Point point;  // Empty for a row that is written as a whole.
  const WrittenRow* written = nullptr;
  const filter::Decision& decision;
  bool is_affected = true;
  bool depends_on_files = false;  // The changed files are unknown, and could alter the decision.
};

// Expands one matrix in one scenario. Rows are visited and never stored, to bound memory.
class Expansion {
 public:
  using Visitor = absl::FunctionRef<void(const Candidate&)>;

  // The scenario's event must exist, and its target OS must be one of the matrix's. The catalog
  // must contain the matrix and outlive this object.
  Expansion(const Catalog& catalog, const Matrix& matrix, const MatrixScenario& scenario);

  // Visits the matrix's rows in order, including those that rules remove. Fails before the first
  // visit if there are more than kMaxCombinations, and stops if the rules take too many steps.
  absl::Status ForEachCandidate(Visitor visit);

  // Adds a visitor's own work to the count of steps. Returns false once the limit is passed.
  bool Afford(size_t steps);

  // These return the product of the axes, and about how much of it `where` leaves to try.
  double CountCombinations() const;
  double CountTries() const;

  const Catalog& catalog() const { return catalog_; }
  const Matrix& matrix() const { return matrix_; }
  const MatrixScenario& scenario() const { return scenario_; }

  // Returns the matrix's axes, then the backend if flows imply it. Points start with these.
  const std::vector<const Axis*>& axes() const { return axes_; }

  // Returns the value of a row on one of those axes.
  const AxisValue& ValueOf(const Candidate& candidate, size_t axis) const {
    return axes_[axis]->values[candidate.point[axis]];
  }

  // Returns the non-empty `paths` of the matrix, the row and the row's values.
  std::vector<const Paths*> PathsOf(const Candidate& candidate) const;
  // Returns the winning override's setting, else the matrix's default, else null.
  const filter::Setting* SettingOf(const Candidate& candidate, std::string_view name) const;

 private:
  void ChooseValues();
  void PairFlowsWithBackends();
  void Restrict(size_t axis, std::vector<int> values);
  void Set(size_t axis, int value);
  bool IsAffected(const Candidate& candidate);
  absl::Status VisitAll(Visitor visit);
  void Visit(const WrittenRow* written, Visitor visit);
  bool exhausted() const { return row_.steps() > allowed_steps_; }
  void VisitWrittenRows(bool last, Visitor visit);

  // Tries each value of this axis and the later ones.
  void Cross(size_t axis, Visitor visit);

  // Returns the values of an axis that fit the flow or backend already chosen.
  std::span<const int> Choices(size_t axis) const;

  const Catalog& catalog_;
  const Index& index_;
  const Matrix& matrix_;
  MatrixScenario scenario_;
  std::vector<const Axis*> axes_;
  const filter::Matcher& members_;
  filter::RowKeys row_;
  filter::Decision decision_;
  filter::Decision if_unaffected_;
  absl::flat_hash_map<const Paths*, bool> touched_;
  int64_t allowed_steps_;
  std::vector<int> point_;

  // The positions of these axes in a point.
  std::optional<size_t> model_;
  std::optional<size_t> backend_;
  std::optional<size_t> flow_;

  std::vector<std::span<const int>> values_;  // By axis: the values that `where` may accept.
  std::vector<std::vector<int>> restricted_;  // Storage for some of those spans.
  std::vector<const WrittenRow*> written_;
  absl::flat_hash_set<std::vector<int>> written_points_;
};

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_EXPANSION_H_
