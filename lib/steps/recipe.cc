#include "lib/steps/recipe.h"

#include <cstddef>
#include <ranges>
#include <string>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {
namespace {

class Tracer {
 public:
  explicit Tracer(const expr::Scope& scope) : scope_(scope) {}

  expr::Ingredients Finish(const std::string& job) && {
    ingredients_["steps of " + job] = digest_;
    return std::move(ingredients_);
  }

  void Add(const workflow::Template& part) {
    text_ += part.Raw();
    digest_ += absl::HashOf(part.Raw());
    part.ForEachExpression([&](const expr::Node& node) { AddReads(node); });
  }

  void AddIfRead(const workflow::Step& step) {
    if (step.id.empty() ||
        !absl::StrContainsIgnoreCase(text_, absl::StrCat("steps.", step.id, ".")))
      return;
    digest_ += step.digest;
    if (step.condition) Add(*step.condition);
    if (step.run) Add(*step.run);
    for (const auto* bindings : {&step.with, &step.env}) {
      for (const workflow::Binding& binding : *bindings) Add(binding.value);
    }
  }

  void AddIfRead(const workflow::Binding& variable) {
    if (absl::StrContains(text_, variable.name)) Add(variable.value);
  }

 private:
  void AddReads(const expr::Node& node) {
    const expr::Node* root = node.PathRoot();
    if (root == nullptr) {
      for (const expr::Node& operand : node.operands) AddReads(operand);
    } else if (HasWord("inputs needs matrix", root->name)) {
      const expr::Value value = expr::Evaluate(node, scope_).value_or(expr::Value());
      ingredients_[node.ToString()] = absl::HashOf(expr::Describe(value));
      for (const auto& source : expr::SourcesOf(value)) {
        if (source->ingredients != nullptr)
          ingredients_.insert(source->ingredients->begin(), source->ingredients->end());
      }
    }
  }

  const expr::Scope& scope_;
  std::string text_;
  size_t digest_ = 0;
  expr::Ingredients ingredients_;
};

}  // namespace

expr::Ingredients RecipeOf(const workflow::Template& output, const workflow::Workflow& workflow,
                           const workflow::JobSpec& job, const expr::Scope& scope) {
  Tracer tracer(scope);
  tracer.Add(output);
  for (const workflow::Step& step : std::views::reverse(job.steps)) tracer.AddIfRead(step);
  for (const auto* env : {&job.env, &workflow.env}) {
    for (const workflow::Binding& variable : *env) tracer.AddIfRead(variable);
  }
  return std::move(tracer).Finish(absl::StrCat(BaseName(workflow.path), ":", job.name));
}

}  // namespace muster::steps
