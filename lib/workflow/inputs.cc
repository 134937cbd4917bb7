#include "lib/workflow/inputs.h"

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::workflow {

using expr::Value;

absl::StatusOr<Value> ConvertPassed(const Input& input, const Value& value, Location& blame) {
  const bool fits = value.is_unknown() || (input.type == "string" && value.is_scalar()) ||
                    (input.type == "boolean" && value.is_boolean()) ||
                    (input.type == "number" && value.is_number());
  if (!fits)
    return WrongType(absl::StrCat("input ", Quote(input.name), " takes a ", input.type), value,
                     blame);
  return ConvertLeniently(input, value);
}

Value ConvertLeniently(const Input& input, const Value& value) {
  Value converted = value;
  if (input.type == "boolean") {
    converted = value.is_string() ? Value::Boolean(absl::EqualsIgnoreCase(value.string(), "true"))
                                  : expr::FromCondition(expr::Truth(value));
  } else if (input.type != "number") {
    converted = expr::Stringify(value);
  } else if (!value.is_unknown()) {
    converted = Value::Number(expr::ToNumber(value));
  }
  return converted.At(value.origin());
}

Argument ArgumentFor(const Input& input, const Binding* passed) {
  Argument argument{&input, passed};
  if (passed == nullptr && !input.fallback) {
    argument.constant = ConvertLeniently(input, Value().At(input.location));
  } else if (const Template& given = passed != nullptr ? passed->value : *input.fallback;
             given.is_constant()) {
    argument.constant = ConvertLeniently(input, given.constant);
  }
  return argument;
}

namespace {

Value UnknownInput(const Input& input) {
  using Type = expr::Unknown::Type;
  expr::Source source{.name = "inputs." + input.name,
                      .hint = absl::StrCat("--input ", input.name, "=VALUE"),
                      .location = input.location,
                      .kind = expr::Source::Kind::kInput};
  if (input.type != "choice" || input.options.empty())
    return expr::NewUnknown(std::move(source),
                            input.type == "boolean" ? Type::kBoolean : Type::kScalar);
  // A dispatch through the API may leave it out.
  std::vector<std::string> values = input.options;
  if (!input.required) values.emplace_back();
  return expr::NewUnknownOneOf(std::move(source), values);
}

}  // namespace

expr::Object ScenarioInputs(const Trigger& trigger, const plan::Scenario& scenario) {
  expr::Object inputs;
  for (const Input& input : trigger.inputs) {
    std::optional<Value> value;
    if (input.fallback && input.fallback->is_constant() && !scenario.open)
      value = input.fallback->constant;
    for (const auto& [name, text] : scenario.inputs) {
      if (EqualsFolded(name, input.name)) value = Value::String(text).At(input.location);
    }
    if (!value) value = UnknownInput(input);
    // A dispatched number arrives as a string.
    const bool as_text = input.type == "number" && trigger.name == plan::kWorkflowDispatch;
    inputs.members.push_back(
        {input.name, as_text ? expr::Stringify(*value) : ConvertLeniently(input, *value)});
  }
  return inputs;
}

absl::Status CheckInputText(const Input& input, std::string_view text) {
  std::vector<std::string> allowed;
  if (input.type == "boolean") allowed = {"true", "false"};
  if (input.type == "choice") allowed = input.options;
  const std::string context =
      absl::StrCat("input ", Quote(input.name), " (", input.location.FileAndLine(), ")");
  if (!allowed.empty() && !Contains(allowed, text))
    return Prefixed(context, absl::InvalidArgumentError(UnknownName("value", text, allowed)));
  if (input.type == "number" && std::isnan(expr::ParseNumber(text))) {
    return absl::InvalidArgumentError(absl::StrCat(context, " takes a number, not ", Quote(text)));
  }
  return absl::OkStatus();
}

}  // namespace muster::workflow
