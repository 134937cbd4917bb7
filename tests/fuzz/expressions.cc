#include <cstddef>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/json.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "tests/fuzz/target.h"  // What this defines.

namespace muster::testing {

bool HoldsFor(const std::string& input) {
  const expr::Vocabulary vocabulary{.contexts = {"github", "vars"},
                                    .status_functions = true,
                                    .tolerates_unknown_functions = true};
  const auto nowhere = [](size_t) { return Location(); };
  expr::Scope scope{.max_text_bytes = 1 << 16};
  scope.contexts.Set("github",
                     expr::ParseJson(R"({"a": [1, {"b": "x"}], "s": "text", "n": null})").value());
  scope.contexts.Set("vars", expr::NewUnknownContext({"vars"}, expr::Unknown::Type::kAny));
  for (const expr::Parsed& parsed :
       {expr::Parse(input, vocabulary, nowhere), expr::ParseText(input, vocabulary, nowhere)}) {
    const auto* node = std::get_if<expr::Node>(&parsed);
    if (node == nullptr) continue;
    const absl::StatusOr<expr::Value> value = expr::Evaluate(*node, scope);
    if (!value.ok()) continue;
    const expr::Condition truth = expr::Truth(*value);
    if (expr::Describe(*value).empty() || (truth & !truth).Settled().is_true()) return false;
  }
  return true;
}

}  // namespace muster::testing
