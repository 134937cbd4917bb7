#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/matrix_reads.h"
#include "lib/checks/sink.h"
#include "lib/checks/written_jobs.h"
#include "lib/expr/coerce.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/matrix.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

bool NumbersRepeats(const std::string& axis, std::span<const expr::Value> values) {
  static const LazyRE2 kSplits = {"(?i)shard|split|part|chunk|slice|group"};
  const double first = expr::ToNumber(values[0]);
  for (size_t i = 0; i < values.size(); ++i) {
    if (expr::ToNumber(values[i]) != first + static_cast<double>(i)) return false;
  }
  return first <= 1 && !RE2::PartialMatch(axis, *kSplits);
}

// An axis may do its work through the values that includes add to it.
bool LeavesRowsAlike(const plan::Matrix& matrix, const std::string& axis,
                     const std::set<std::string>& keys) {
  absl::flat_hash_map<std::string, std::string> value_by_rest;
  for (const plan::MatrixRow& row : matrix.rows) {
    const expr::Value* value = row.values.Find(axis);
    if (value == nullptr) continue;
    const std::string rest = JoinMapped(keys, "\n", [&](const std::string& key) {
      const expr::Value* other = row.values.Find(key);
      return other == nullptr ? "" : expr::Canonical(*other);
    });
    if (value_by_rest.try_emplace(rest, expr::Canonical(*value)).first->second !=
        expr::Canonical(*value))
      return true;
  }
  return false;
}

void Run(const Inspection& inspection, Sink& found) {
  for (const plan::Visit* visit : inspection.matrices.visits()) {
    const WrittenJob* written = inspection.written.Of(visit);
    const plan::Matrix& matrix = *visit->matrix;
    for (const std::string& axis :
         written == nullptr ? std::span<const std::string>() : matrix.axes) {
      const expr::Value& values = *matrix.source.Find(axis);
      const auto reads_it = [&](const Read& it) {
        return !IsOnlyShown(it) && it.path[0] == "matrix" && EqualsFolded(it.path.back(), axis);
      };
      if (!values.is_array() || values.array().items.size() < 2 ||
          std::ranges::any_of(written->reads, reads_it) ||
          NumbersRepeats(axis, values.array().items))
        continue;
      const auto keys = KeysRead(*written, *inspection.project.files);
      if (!keys || keys->contains(absl::AsciiStrToLower(axis)) ||
          !LeavesRowsAlike(matrix, axis, *keys))
        continue;
      found.Warning(
          values.origin(), written->About("axis", axis),
          absl::StrCat("nothing but its name reads the axis ", Quote(axis), " of job ",
                       Quote(written->job->name), ", so its rows all do the same; use ${{ matrix.",
                       axis, " }}, or remove the axis"));
    }
  }
}

}  // namespace

const Check kUnreadAxis = {"unread-axis", "Nothing but the name reads an axis of a matrix.",
                           "Pass the axis to `runs-on` or to a step, or remove it.", Run};

}  // namespace muster::checks
