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

// When a matrix is gathered.
struct MatrixScenario {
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

// Expanding more combinations than this is refused.
inline constexpr int64_t kMaxCombinations = 100'000'000;

// The work that rules may take, in steps of about one pattern tried: so many for each row, and a
// spare that the catalog's matrices and their systems share equally.
inline constexpr int64_t kStepsPerRow = 2000;
inline constexpr int64_t kSpareSteps = 20'000'000;

// Why these matrices are too much to expand together, if they are. One that is too large by itself
// does not count, as its own expansion says so.
std::optional<Diagnostic> RefuseTogether(const Catalog& catalog,
                                         std::span<const Matrix* const> matrices);

// A refusal, with its place before its message.
absl::Status AsStatus(const Diagnostic& refusal);

// A combination of a matrix's axes, and what the rules made of it. Valid only during a visit.
struct Candidate {
  filter::Point point;  // Empty for a row that is written as a whole.
  const WrittenRow* written = nullptr;
  const filter::Decision& decision;
  bool is_affected = true;
  bool rests_on_files =
      false;  // They are unknown, and a rule would judge it otherwise if unaffected.
};

// One matrix on one occasion. Rows are visited and never stored, so memory does not grow with the
// product.
class Expansion {
 public:
  using Visitor = absl::FunctionRef<void(const Candidate&)>;

  // The occasion's event must exist, and its system be one of the matrix's. The catalog must
  // hold the matrix, and outlive this.
  Expansion(const Catalog& catalog, const Matrix& matrix, const MatrixScenario& scenario);

  // Visits the matrix's rows in order, including those that rules remove. Fails before the first
  // visit if there are more than kMaxCombinations, and stops if the rules take too many steps.
  absl::Status ForEachCandidate(Visitor visit);

  // Counts a visitor's own work on the rules. False if there has now been too much.
  bool Afford(size_t steps);

  // The product of the axes, and about how much of it the matrix's `where` leaves to try.
  double CountCombinations() const;
  double CountTries() const;

  const Catalog& catalog() const { return catalog_; }
  const Matrix& matrix() const { return matrix_; }
  const MatrixScenario& scenario() const { return scenario_; }

  // The matrix's axes, then the backend if flows imply it. Points start with these.
  const std::vector<const Axis*>& axes() const { return axes_; }

  // The value of a row on one of those axes.
  const AxisValue& ValueOf(const Candidate& candidate, size_t axis) const {
    return axes_[axis]->values[candidate.point[axis]];
  }

  // Those of the matrix, of the row and of its values, where they have any.
  std::vector<const Paths*> PathsOf(const Candidate& candidate) const;
  // The winning override's setting, else the matrix's default, else null.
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

  // The values of an axis that fit the flow or backend already chosen.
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

  // Positions in a point.
  std::optional<size_t> model_;
  std::optional<size_t> backend_;
  std::optional<size_t> flow_;

  std::vector<std::span<const int>> values_;  // By axis: those that are worth a try.
  std::vector<std::vector<int>> restricted_;  // What some of them point into.
  std::vector<const WrittenRow*> written_;
  absl::flat_hash_set<std::vector<int>> written_points_;
};

}  // namespace muster::catalog

#endif  // MUSTER_LIB_CATALOG_EXPANSION_H_
