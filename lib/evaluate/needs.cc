#include "lib/evaluate/needs.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/evaluate/outcome.h"
#include "lib/expr/condition.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/recipe.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {
namespace {

using expr::Value;

constexpr size_t kRunTime = 1;

std::string HintFor(const OutputSite& site, std::string_view output) {
  const bool nested = site.job_ids != site.job.name;
  return absl::StrCat("--assume ", nested ? BaseName(site.workflow.path) + ":" : "", site.job.name,
                      ".", output, "=VALUE");
}

}  // namespace

Value NeedsEntry(const Ending& ending, const expr::Condition& ran) {
  expr::Object outputs = ran.is_false() ? expr::Object() : ending.outputs;
  for (expr::Object::Member& output : outputs.members) {
    // An unknown string already covers being empty.
    if (!output.value.is_unknown() || output.value.unknown().choice)
      output.value = expr::Choose(ran, output.value, Value());
  }
  static const absl::NoDestructor<Value> kFailure(Value::String("failure"));
  static const absl::NoDestructor<Value> kSuccess(Value::String("success"));
  static const absl::NoDestructor<Value> kSkipped(Value::String("skipped"));
  const Value result =
      ending.assumed_result
          ? *ending.assumed_result
          : expr::Choose(ending.failed, *kFailure, expr::Choose(ran, *kSuccess, *kSkipped));
  return Value::Of(expr::Object{{{"result", result}, {"outputs", Value::Of(std::move(outputs))}}});
}

void AddRunTimeContexts(expr::Scope& scope) {
  static const absl::NoDestructor<expr::Object> kContexts([] {
    expr::Object contexts;
    for (const char* name : {"steps", "env", "secrets", "job", "runner"}) {
      contexts.Set(name, expr::NewUnknownContext({.name = name, .recipe = kRunTime},
                                                 expr::Unknown::Type::kAny));
    }
    return contexts;
  }());
  Append(scope.contexts.members, kContexts->members);
}

Value UnknownOutput(const OutputSite& site, std::string_view name, size_t recipe) {
  return expr::NewUnknown({.name = absl::StrCat("needs.", site.job_ids, ".outputs.", name),
                           .hint = HintFor(site, name),
                           .location = site.job.location,
                           .recipe = recipe | kRunTime},
                          expr::Unknown::Type::kScalar);
}

Value SealOutput(const OutputSite& site, const workflow::Binding& output, const Value& value,
                 const expr::Scope& scope) {
  size_t recipe = 0;
  for (const auto& source : expr::SourcesOf(value)) recipe += source->recipe;
  if (recipe == 0) return expr::Stringify(value);
  return UnknownOutput(
      site, output.name,
      absl::HashOf(recipe, steps::RecipeOf(output.value, site.workflow, site.job, scope)));
}

expr::Object UnknownOutputs(const OutputSite& site) {
  return {.rest = expr::NewUnknownContext({absl::StrCat("needs.", site.job_ids, ".outputs"),
                                           HintFor(site, "OUTPUT"), site.job.location, kRunTime},
                                          expr::Unknown::Type::kScalar)};
}

}  // namespace muster::evaluate
