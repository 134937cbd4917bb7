#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "lib/actions/matrix.h"
#include "lib/actions/run.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check.h"
#include "lib/checks/subject.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"

namespace muster::checks {
namespace {

bool RunsInWorkflow(const Subject& subject, const catalog::Axis& axis,
                    const catalog::AxisValue& value) {
  for (const actions::Visit* visit : subject.matrices.visits()) {
    for (const actions::MatrixRow& row : visit->matrix->rows) {
      const expr::Value* cell = row.values.Find(axis.name);
      if (cell != nullptr &&
          Contains(std::array{value.name, value.printed()}, expr::Display(*cell)))
        return true;
    }
  }
  return false;
}

void Run(const Subject& subject, Diagnostics& found) {
  if (!subject.usage.complete) return;
  for (const catalog::Axis& axis : subject.catalog().axes) {
    if (std::ranges::none_of(subject.catalog().matrices,
                             [&](const catalog::Matrix& it) { return it.HasAxis(axis.name); }))
      continue;
    for (const catalog::AxisValue& value : axis.values) {
      if (subject.usage.covered.contains(&value) || RunsInWorkflow(subject, axis, value)) continue;
      const auto culprit = subject.usage.excluded_by.find(&value);
      found.Warning(
          culprit == subject.usage.excluded_by.end() ? value.location : culprit->second->location,
          absl::StrCat(axis.name, " ", Quote(value.name), " is left with no job on any event"));
    }
  }
}

}  // namespace

const Check kUncoveredValue = {"uncovered-value",
                               "A model, backend, flow, suite or other value has no job.", Run};

}  // namespace muster::checks
