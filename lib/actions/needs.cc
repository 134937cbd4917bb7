#include "lib/actions/needs.h"

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/base/no_destructor.h"
#include "absl/strings/str_cat.h"
#include "lib/actions/contexts.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/expr/condition.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"

namespace muster::actions {
namespace {

using expr::Value;

constexpr size_t kRunTime = 1;

std::string FingerprintsOf(const Value& value) {
  std::string all;
  for (const auto& source : expr::SourcesOf(value)) {
    if (source->fingerprint != 0) absl::StrAppend(&all, source->fingerprint, " ");
  }
  return all;
}

std::string HintFor(const OutputSite& site, std::string_view output) {
  const bool nested = site.job_ids != site.job.name;
  return absl::StrCat("--assume ", nested ? BaseName(site.workflow.path) + ":" : "", site.job.name,
                      ".", output, "=VALUE");
}

}  // namespace

Value NeedsEntry(const Ending& ending, const expr::Condition& viewer) {
  const expr::Condition ran = !ending.ran.known() && viewer.Implies(ending.ran) ? true : ending.ran;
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
      expr::Choose(ending.failed, *kFailure, expr::Choose(ran, *kSuccess, *kSkipped));
  return Value::Of(expr::Object{{{"result", ending.assumed_result.value_or(result)},
                                 {"outputs", Value::Of(std::move(outputs))}}});
}

void AddRunTimeContexts(expr::Scope& scope) {
  static const absl::NoDestructor<expr::Object> kContexts([] {
    expr::Object contexts;
    for (const char* name : {"steps", "env", "secrets", "job", "runner"}) {
      contexts.Set(name, expr::NewUnknownContext({.name = name, .fingerprint = kRunTime},
                                                 expr::Unknown::Type::kAny));
    }
    return contexts;
  }());
  Append(scope.contexts.members, kContexts->members);
}

Value UnknownOutput(const OutputSite& site, std::string_view name, std::string_view recipe) {
  return expr::NewUnknown({.name = absl::StrCat("needs.", site.job_ids, ".outputs.", name),
                           .hint = HintFor(site, name),
                           .location = site.job.location,
                           .fingerprint = std::hash<std::string_view>()(recipe) | kRunTime},
                          expr::Unknown::Type::kScalar);
}

Value SealOutput(const OutputSite& site, const Binding& output, const Value& value,
                 const expr::Scope& scope) {
  std::string recipe = FingerprintsOf(value);
  if (recipe.empty()) return expr::Stringify(value);
  absl::StrAppend(&recipe,
                  output.steps_hash == 0 ? output.value.Raw() : absl::StrCat(output.steps_hash));
  const Value contexts = output.steps_read.empty() ? Value() : Value::Of(scope.contexts);
  for (const std::string& path : output.steps_read) {
    const Value read = ValueAt(contexts, path);
    absl::StrAppend(&recipe, "\n", expr::Describe(read), FingerprintsOf(read));
  }
  return UnknownOutput(site, output.name, recipe);
}

expr::Object UnknownOutputs(const OutputSite& site) {
  return {.rest = expr::NewUnknownContext({absl::StrCat("needs.", site.job_ids, ".outputs"),
                                           HintFor(site, "OUTPUT"), site.job.location, kRunTime},
                                          expr::Unknown::Type::kScalar)};
}

}  // namespace muster::actions
