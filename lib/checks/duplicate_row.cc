#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/matrix.h"

namespace muster::checks {
namespace {

void ReportRepeatedValues(const plan::Matrix& matrix, Sink& found) {
  for (const std::string& axis : matrix.axes) {
    absl::flat_hash_set<std::string> seen;
    for (const expr::Value& value : matrix.source.Find(axis)->array().items) {
      if (seen.insert(expr::Canonical(value)).second) continue;
      found.Warning(
          value.origin(), {{"axis", axis}, {"value", expr::Describe(value)}},
          absl::StrCat(axis, " lists ", expr::Describe(value), " twice, so duplicate jobs run"));
    }
  }
}

void Run(const Inspection& inspection, Sink& found) {
  for (const plan::Visit* visit : inspection.matrices.visits()) {
    absl::flat_hash_set<std::string> seen;
    for (const plan::MatrixRow& row : visit->matrix->rows) {
      if (!row.exists.is_true() || !row.values.IsFullyKnown() ||
          seen.insert(expr::Canonical(row.values)).second)
        continue;
      if (row.appended) {
        found.Warning(row.values.origin(), {{"row", expr::Describe(row.values)}},
                      absl::StrCat("the row ", expr::Describe(row.values),
                                   " is a duplicate, so its job runs twice"));
      } else {
        ReportRepeatedValues(*visit->matrix, found);
      }
    }
  }
}

}  // namespace

const Check kDuplicateRow = {"duplicate-row", "A matrix has the same row twice.",
                             "Remove the repeated value or include, so that the job runs once.",
                             Run};

}  // namespace muster::checks
