#include "absl/strings/str_cat.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/plan/definition.h"
#include "lib/plan/matrix.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  for (const plan::Visit* visit : inspection.matrices.visits()) {
    const plan::Matrix& matrix = *visit->matrix;
    if (!matrix.all_excluded || matrix.excludes.empty()) continue;
    found.Warning(
        matrix.excludes.back().entry.origin(), {{"job", visit->definition->id}},
        absl::StrCat("every row of job ", Quote(visit->definition->id),
                     " can be excluded; GitHub then runs it once, with no matrix values"));
  }
}

}  // namespace

const Check kAllRowsExcluded = {
    "all-rows-excluded", "Every row of a matrix is excluded.",
    "GitHub then runs the job once, with no matrix values. To skip the job, give it an `if`.", Run};

}  // namespace muster::checks
