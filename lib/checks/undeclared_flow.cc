#include <array>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/actions/matrix.h"
#include "lib/actions/run.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check.h"
#include "lib/checks/subject.h"
#include "lib/expr/value.h"

namespace muster::checks {
namespace {

void Run(const Subject& subject, Diagnostics& found) {
  std::vector<std::string> declared;
  if (const catalog::Axis* flows = FindByName(subject.catalog().axes, catalog::kFlow)) {
    for (const catalog::AxisValue& flow : flows->values)
      Append(declared, std::array{flow.name, flow.printed()});
  }
  if (declared.empty()) return;
  for (const actions::Visit* visit : subject.matrices.visits()) {
    for (const actions::MatrixRow& row : visit->matrix->rows) {
      const expr::Value* flow = row.values.Find(catalog::kFlow);
      if (flow == nullptr || !flow->is_string() || Contains(declared, flow->string())) continue;
      found.Warning(flow->origin(),
                    absl::StrCat("the catalog declares no flow ", Quote(flow->string()),
                                 DidYouMean(flow->string(), declared)));
    }
  }
}

}  // namespace

const Check kUndeclaredFlow = {"undeclared-flow",
                               "A matrix has a flow that the catalog's flows lack.", Run};

}  // namespace muster::checks
