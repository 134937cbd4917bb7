#include "lib/evaluate/needs.h"

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/evaluate/outcome.h"
#include "lib/expr/condition.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/recipe.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {
namespace {

using expr::Value;

std::shared_ptr<const expr::Ingredients> AtRunTime() {
  return std::make_shared<expr::Ingredients>();
}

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
      contexts.Set(name, expr::NewUnknownContext({.name = name, .ingredients = AtRunTime()},
                                                 expr::Unknown::Type::kAny));
    }
    return contexts;
  }());
  Append(scope.contexts.members, kContexts->members);
}

Value UnknownOutput(const OutputSite& site, std::string_view name, expr::Ingredients ingredients) {
  return expr::NewUnknown(
      {.name = absl::StrCat("needs.", site.job_ids, ".outputs.", name),
       .hint = HintFor(site, name),
       .location = site.job.location,
       .ingredients = std::make_shared<expr::Ingredients>(std::move(ingredients))},
      expr::Unknown::Type::kScalar);
}

Value SealOutput(const OutputSite& site, const workflow::Binding& output, const Value& value,
                 const expr::Scope& scope) {
  expr::Ingredients all;
  bool from_steps = false;
  for (const auto& source : expr::SourcesOf(value)) {
    from_steps |= source->ingredients != nullptr;
    if (source->ingredients != nullptr)
      all.insert(source->ingredients->begin(), source->ingredients->end());
  }
  if (!from_steps) return expr::Stringify(value);
  all.merge(steps::RecipeOf(output.value, site.workflow, site.job, scope));
  return UnknownOutput(site, output.name, std::move(all));
}

expr::Object UnknownOutputs(const OutputSite& site) {
  return {.rest = expr::NewUnknownContext({absl::StrCat("needs.", site.job_ids, ".outputs"),
                                           HintFor(site, "OUTPUT"), site.job.location, AtRunTime()},
                                          expr::Unknown::Type::kScalar)};
}

}  // namespace muster::evaluate
