#include "absl/strings/str_cat.h"
#include "lib/actions/matrix.h"
#include "lib/actions/run.h"
#include "lib/base/diagnostics.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/subject.h"

namespace muster::checks {
namespace {

void Run(const Subject& subject, Diagnostics& found) {
  for (const actions::Visit* visit : subject.matrices.visits()) {
    const actions::Matrix& matrix = *visit->matrix;
    if (!matrix.all_excluded || matrix.excludes.empty()) continue;
    found.Warning(
        matrix.excludes.back().entry.origin(),
        absl::StrCat("every row of job ", Quote(visit->job->name),
                     " can be excluded; GitHub then runs it once, with no matrix values"));
  }
}

}  // namespace

const Check kAllRowsExcluded = {"all-rows-excluded", "Every row of a matrix is excluded.", Run};

}  // namespace muster::checks
