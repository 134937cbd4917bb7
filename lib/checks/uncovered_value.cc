#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/expr/describe.h"
#include "lib/plan/definition.h"
#include "lib/plan/matrix.h"

namespace muster::checks {
namespace {

// What the workflows' own matrices hold, by key in folded case.
using Cells = absl::flat_hash_map<std::string, absl::flat_hash_set<std::string>>;

Cells CellsOfWorkflows(const Inspection& inspection) {
  Cells cells;
  for (const plan::Visit* visit : inspection.matrices.visits()) {
    for (const plan::MatrixRow& row : visit->matrix->rows) {
      if (!row.values.is_object()) continue;
      for (const auto& [key, cell] : row.values.object().members)
        cells[FoldCase(key)].insert(expr::Display(cell));
    }
  }
  return cells;
}

void Run(const Inspection& inspection, Sink& found) {
  if (!inspection.usage.complete || inspection.catalog().matrices.empty()) return;
  absl::flat_hash_set<std::string_view> in_use;
  for (const catalog::Matrix& matrix : inspection.catalog().matrices) {
    in_use.insert(matrix.axes.begin(), matrix.axes.end());
    if (matrix.HasAxis(catalog::kBackend)) in_use.insert(catalog::kBackend);
  }
  Cells cells = CellsOfWorkflows(inspection);
  for (const catalog::Axis& axis : inspection.catalog().axes) {
    if (!in_use.contains(axis.name)) continue;
    const absl::flat_hash_set<std::string>& in_workflows = cells[FoldCase(axis.name)];
    for (const catalog::AxisValue& value : axis.values) {
      if (inspection.usage.covered.contains(&value) || in_workflows.contains(value.name) ||
          in_workflows.contains(value.printed()))
        continue;
      const auto culprit = inspection.usage.excluded_by.find(&value);
      found.Warning(
          culprit == inspection.usage.excluded_by.end() ? value.location
                                                        : culprit->second->location,
          {{"axis", axis.name}, {"value", value.name}},
          absl::StrCat(axis.name, " ", Quote(value.name), " is left with no job on any event"));
    }
  }
}

}  // namespace

const Check kUncoveredValue = {
    "uncovered-value", "A model, backend, flow, suite or other value has no job.",
    "Loosen the filters or excludes that remove all of the value's rows, or remove the value.",
    Run};

}  // namespace muster::checks
