// Checks of the size and coverage of the catalog's matrices: uncovered-value, empty-matrix and
// oversized-matrix.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/usage.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/expr/describe.h"
#include "lib/plan/definition.h"
#include "lib/plan/limits.h"

namespace muster::checks {
namespace {

// Returns the values in the workflows' own matrices, by case-folded key.
using Cells = absl::flat_hash_map<std::string, absl::flat_hash_set<std::string>>;

Cells CellsOfWorkflows(const CheckContext& context) {
  Cells cells;
  for (const plan::Visit* visit : context.matrices.visits()) {
    for (const plan::MatrixRow& row : visit->matrix->rows) {
      if (!row.values.is_object()) continue;
      for (const auto& [key, cell] : row.values.object().members)
        cells[FoldCase(key)].insert(expr::Display(cell));
    }
  }
  return cells;
}

void CheckUncoveredValue(const CheckContext& context, FindingList& found) {
  if (!context.usage.complete || context.catalog().matrices.empty()) return;
  absl::flat_hash_set<std::string_view> in_use;
  for (const catalog::Matrix& matrix : context.catalog().matrices) {
    in_use.insert(matrix.axes.begin(), matrix.axes.end());
    if (matrix.HasAxis(catalog::kBackend)) in_use.insert(catalog::kBackend);
  }
  Cells cells = CellsOfWorkflows(context);
  for (const catalog::Axis& axis : context.catalog().axes) {
    if (!in_use.contains(axis.name)) continue;
    const absl::flat_hash_set<std::string>& in_workflows = cells[FoldCase(axis.name)];
    for (const catalog::AxisValue& value : axis.values) {
      if (context.usage.covered.contains(&value) || in_workflows.contains(value.name) ||
          in_workflows.contains(value.printed()))
        continue;
      const auto culprit = context.usage.excluded_by.find(&value);
      found.Warning(
          culprit == context.usage.excluded_by.end() ? value.location : culprit->second->location,
          {{"axis", axis.name}, {"value", value.name}},
          absl::StrCat(axis.name, " ", Quote(value.name),
                       " is left with no job on any event. Loosen the rules that remove its rows, "
                       "or remove it from the catalog"));
    }
  }
}

using Size = catalog::Usage::Size;

void CheckEmptyMatrix(const CheckContext& context, FindingList& found) {
  for (const auto& [matrix, sizes] : context.usage.sizes) {
    const bool always = std::ranges::all_of(sizes, [](const Size& size) { return size.jobs == 0; });
    std::vector<std::string> scenarios;
    for (const Size& size : sizes) {
      // If filters alone leave an event with no rows, that is intended.
      if (size.jobs == 0 && size.excluded > 0) scenarios.push_back(size.scenario);
    }
    if (!always && scenarios.empty()) continue;
    found.Warning(
        matrix->location, {{"matrix", matrix->name}},
        absl::StrCat(
            "matrix ", Quote(matrix->name), " is empty on ",
            always ? "every event. Loosen the rules that remove its rows, or remove the matrix"
                   : Enumerate(scenarios) + " once its excludes apply. Narrow them, or use a "
                                            "filter if that is intended"));
  }
}

void CheckOversizedMatrix(const CheckContext& context, FindingList& found) {
  found.ForwardAll(context.usage.refusals);
  absl::flat_hash_map<std::string_view, int> last_part;
  for (const catalog::Feed& feed : context.catalog().facts.feeds)
    last_part[feed.matrix] = std::max(last_part[feed.matrix], feed.part);
  for (const auto& [matrix, sizes] : context.usage.sizes) {
    const int64_t parts = std::max(last_part[matrix->name], 1);
    const catalog::Usage::Size& largest =
        *std::ranges::max_element(sizes, {}, &catalog::Usage::Size::jobs);
    if (largest.jobs <= parts * plan::kMaxMatrixJobs) continue;
    found.Error(
        matrix->location, {{"matrix", matrix->name}},
        absl::StrCat("matrix ", Quote(matrix->name), " has ", largest.jobs, " jobs on ",
                     largest.scenario, ", and GitHub allows ", plan::kMaxMatrixJobs,
                     parts > 1 ? absl::StrCat(" in each of its ", parts, " parts") : "",
                     ". Add a filter, or use `muster-gather --split` with a feed for each `part`"));
  }
}

}  // namespace

const Check kUncoveredValue = {
    "uncovered-value", "A model, backend, flow, suite or other value has no job.",
    "Loosen the filters or excludes that remove all of the value's rows, or remove the value.",
    CheckUncoveredValue};

const Check kEmptyMatrix = {"empty-matrix", "A matrix of the catalog has no rows.",
                            "Loosen the rules that remove the matrix's rows, or remove it. To "
                            "leave an event without rows on purpose, use a filter.",
                            CheckEmptyMatrix};

const Check kOversizedMatrix = {
    "oversized-matrix", "A matrix of the catalog has more jobs than GitHub allows.",
    "Add a filter, use fewer shards, or use `muster-gather --split` with a feed for each `part`.",
    CheckOversizedMatrix};

}  // namespace muster::checks
