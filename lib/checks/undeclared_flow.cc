#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/hints.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/matrix.h"

namespace muster::checks {
namespace {

void Run(const Inspection& inspection, Sink& found) {
  std::vector<std::string> declared;
  if (const catalog::Axis* flows = FindByName(inspection.catalog().axes, catalog::kFlow)) {
    for (const catalog::AxisValue& flow : flows->values)
      Append(declared, std::array{flow.name, flow.printed()});
  }
  if (declared.empty()) return;
  const absl::flat_hash_set<std::string_view> known(declared.begin(), declared.end());
  absl::flat_hash_map<std::string, std::string> hints;  // Many rows have the same flow.
  catalog::HintBudget budget;
  for (const plan::Visit* visit : inspection.matrices.visits()) {
    for (const plan::MatrixRow& row : visit->matrix->rows) {
      const expr::Value* flow = row.values.Find(catalog::kFlow);
      if (flow == nullptr || !flow->is_string() || known.contains(flow->string())) continue;
      const std::string& name = flow->string();
      const auto [hint, is_new] = hints.try_emplace(name);
      if (is_new) hint->second = DidYouMean(name, budget.Afford(name, declared));
      found.Warning(flow->origin(), {{"flow", name}},
                    absl::StrCat("the catalog declares no flow ", Quote(name), hint->second));
    }
  }
}

}  // namespace

const Check kUndeclaredFlow = {"undeclared-flow",
                               "A matrix has a flow that the catalog's flows lack.",
                               "Correct the flow's name, or add it to the catalog's `flows`.", Run};

}  // namespace muster::checks
