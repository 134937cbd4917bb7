// What an evaluation with unknowns claims to know must hold however the unknowns are filled in.

#include <array>
#include <cstddef>
#include <random>
#include <string>
#include <variant>
#include <vector>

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
namespace {

using expr::Value;

constexpr int kFillings = 24;

// `vars` may hold anything here, and `inputs` only scalars. `ref` is a text with a known start.
expr::Scope ScopeOf(const Value& vars, const Value& inputs, const Value& ref) {
  expr::Object github =
      expr::ParseJson(R"({"a": [1, {"b": "x"}], "s": "text", "n": null})").value().object();
  github.Set("ref", ref);
  expr::Scope scope{.max_text_bytes = 1 << 16};
  scope.contexts.Set("github", Value::Of(github));
  scope.contexts.Set("vars", vars);
  scope.contexts.Set("inputs", inputs);
  return scope;
}

// Gives each name in the expression one of its literals, or a value that GitHub converts oddly.
expr::Scope Filled(const expr::Node& root, std::mt19937& random) {
  std::vector<Value> values =
      expr::ParseJson(R"([null, true, false, 0, 1, "", " ", "0", "1", "1.0", "true", "a", "A"])")
          .value()
          .array()
          .items;
  std::vector<std::string> names;
  root.Walk([&](const expr::Node& node) {
    if (node.kind != expr::Node::Kind::kLiteral) return;
    values.insert(values.end(), 2, node.literal);
    if (node.literal.is_string()) names.push_back(node.literal.string());
  });
  const auto any = [&] { return values[random() % values.size()]; };
  expr::Object vars;
  expr::Object inputs;
  for (const std::string& name : names) {
    const size_t shape = random() % 8;
    Value value = any();
    if (shape == 0) value = Value::Of(expr::Array{{value, any()}});
    if (shape == 1) value = Value::Of(expr::Object{{{names[random() % names.size()], value}}});
    vars.Set(name, value);
    inputs.Set(name, any());
  }
  return ScopeOf(Value::Of(vars), Value::Of(inputs),
                 Value::String("refs/heads/" + expr::ToText(any())));
}

bool AgreesWithFillings(const expr::Node& node) {
  using Type = expr::Unknown::Type;
  const absl::StatusOr<Value> open = expr::Evaluate(
      node, ScopeOf(expr::NewUnknownContext({"vars"}, Type::kAny),
                    expr::NewUnknownContext({"inputs"}, Type::kScalar),
                    expr::NewAlias({"github.ref"}, expr::Concatenate(std::array{
                                                       Value::String("refs/heads/"),
                                                       expr::NewUnknown({"name"}, Type::kText)}))));
  if (!open.ok()) return !open.status().message().empty();
  if (expr::Describe(*open).empty()) return false;
  const expr::Condition truth = expr::Truth(*open).Decided();
  std::mt19937 random(kFillings);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < kFillings; ++i) {
    const absl::StatusOr<Value> filled = expr::Evaluate(node, Filled(node, random));
    // A function that Muster does not know leaves even this unknown.
    if (!filled.ok() || !filled->IsFullyKnown()) continue;
    if (truth.known() && truth.is_true() != expr::IsTruthy(*filled)) return false;
    if (open->IsFullyKnown() && expr::Describe(*open) != expr::Describe(*filled)) return false;
  }
  return true;
}

}  // namespace

bool HoldsFor(const std::string& input) {
  const expr::Vocabulary vocabulary{.contexts = {"github", "inputs", "vars"},
                                    .status_functions = true,
                                    .tolerates_unknown_functions = true};
  const auto nowhere = [](size_t) { return Location(); };
  const auto holds = [](const expr::Parsed& parsed) {
    const auto* node = std::get_if<expr::Node>(&parsed);
    return node == nullptr || AgreesWithFillings(*node);
  };
  return holds(expr::Parse(input, vocabulary, nowhere)) &&
         holds(expr::ParseText(input, vocabulary, nowhere));
}

}  // namespace muster::testing
