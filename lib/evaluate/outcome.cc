#include "lib/evaluate/outcome.h"

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "lib/base/path.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/masks.h"

namespace muster::evaluate {
namespace {

using expr::Value;

std::string HintFor(const OutputSite& site, std::string_view output) {
  const bool nested = site.job_ids != site.job.name;
  return absl::StrCat("--assume ", nested ? BaseName(site.workflow.path) + ":" : "", site.job.name,
                      ".", output, "=VALUE");
}

}  // namespace

Value NeedsEntry(const JobResult& job_result, const expr::Condition& ran) {
  expr::Object outputs = ran.is_false() ? expr::Object() : job_result.outputs;
  for (expr::Object::Member& output : outputs.members) {
    // An unknown string already covers being empty.
    if (!output.value.is_unknown() || expr::AsChoice(output.value) != nullptr ||
        !steps::InputDigestsOf(output.value))
      output.value = expr::Choose(ran, output.value, Value());
  }
  static const absl::NoDestructor<Value> kFailure(Value::String("failure"));
  static const absl::NoDestructor<Value> kSuccess(Value::String("success"));
  static const absl::NoDestructor<Value> kSkipped(Value::String("skipped"));
  const Value result =
      job_result.assumed_result
          ? *job_result.assumed_result
          : expr::Choose(job_result.failed, *kFailure, expr::Choose(ran, *kSuccess, *kSkipped));
  return Value::Of(expr::Object{{{"result", result}, {"outputs", Value::Of(std::move(outputs))}}});
}

std::string OutputName(const OutputSite& site, std::string_view name) {
  return absl::StrCat("needs.", site.job_ids, ".outputs.", name);
}

Value UnknownOutput(const OutputSite& site, std::string_view name, expr::InputDigests input_digests,
                    std::shared_ptr<const expr::DecidingStep> step) {
  return expr::NewUnknown(
      {.name = OutputName(site, name),
       .hint = HintFor(site, name),
       .location = site.job.location,
       .input_digests = std::make_shared<expr::InputDigests>(std::move(input_digests)),
       .step = std::move(step),
       .kind = expr::Source::Kind::kNeeds},
      expr::Unknown::Type::kScalar);
}

expr::InputDigests InputDigestsOrValue(const OutputSite& site, std::string_view name,
                                       const Value& value) {
  const std::string label =
      absl::StrCat("output ", name, " of ", BaseName(site.workflow.path), ":", site.job.name);
  return steps::InputDigestsOf(value).value_or(
      expr::InputDigests{{label, absl::HashOf(expr::Describe(value))}});
}

expr::Object UnknownOutputs(const OutputSite& site, const expr::Object& inputs) {
  auto input_digests = std::make_shared<expr::InputDigests>();
  for (const auto& [name, value] : inputs.members) {
    input_digests->merge(steps::InputDigestsOf(value).value_or(expr::InputDigests()));
    (*input_digests)["inputs." + name] = absl::HashOf(expr::Describe(value));
  }
  return {.rest = expr::NewUnknownContext(
              {absl::StrCat("needs.", site.job_ids, ".outputs"), HintFor(site, "OUTPUT"),
               site.job.location, input_digests, nullptr, expr::Source::Kind::kNeeds},
              expr::Unknown::Type::kScalar)};
}

}  // namespace muster::evaluate
