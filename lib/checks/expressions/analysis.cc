#include "lib/checks/expressions/analysis.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/json.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/scenario.h"
#include "lib/steps/actions.h"
#include "lib/steps/facts.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using expr::Node;
using workflow::JobSpec;
using workflow::Workflow;

void CollectRoots(const workflow::Concurrency& concurrency,
                  absl::flat_hash_set<const Node*>& roots) {
  roots.insert(concurrency.group.expression.get());
  if (concurrency.cancels) roots.insert(concurrency.cancels->expression.get());
}

// Adds the strings listed in contains(fromJSON('[...]'), value).
void AddListed(const Node& list, std::vector<Comparison>& comparisons) {
  if (!list.IsCallOf("fromJSON") || !list.operands[0].literal.is_string()) return;
  const expr::Value items =
      expr::ParseJson(list.operands[0].literal.string()).value_or(expr::Value());
  if (!items.is_array()) return;
  for (const expr::Value& item : items.array().items) {
    if (item.is_string()) comparisons.push_back({item.string(), list.operands[0].location});
  }
}

void AddComparisons(const Node& node, std::string_view path, std::vector<Comparison>& comparisons) {
  if (node.operands.size() != 2) return;
  if (node.IsCallOf("contains") && node.operands[1].IsPath(path))
    AddListed(node.operands[0], comparisons);
  if (node.kind != Node::Kind::kComparison || (node.name != "==" && node.name != "!=")) return;
  for (const size_t side : {0, 1}) {
    const Node& other = node.operands[1 - side];
    if (other.literal.is_string() && node.operands[side].IsPath(path))
      comparisons.push_back({other.literal.string(), other.location, node.name == "=="});
  }
}

void CollectComparisons(const Node& node, std::string_view path, bool is_alternative,
                        std::vector<Comparison>& comparisons) {
  const size_t first = comparisons.size();
  AddComparisons(node, path, comparisons);
  for (Comparison& it : std::span(comparisons).subspan(first)) it.is_alternative = is_alternative;
  for (const Node& operand : node.operands)
    CollectComparisons(operand, path, is_alternative || node.kind == Node::Kind::kOr, comparisons);
}

// Returns whether the expression has the form
// `github.event_name == 'pull_request' && github.event.pull_request.head.sha || github.sha`.
bool PicksFromPayload(const Node& root) {
  if (root.kind != Node::Kind::kOr || root.operands[0].kind != Node::Kind::kAnd) return false;
  return absl::StrJoin(root.operands[0].operands.back().Path(), ".").starts_with("github.event.") &&
         !root.operands.back().Path().empty();
}

bool IsFalse(const Node& node) {
  if (node.kind == Node::Kind::kAnd) return std::ranges::any_of(node.operands, IsFalse);
  return node.kind == Node::Kind::kLiteral && !expr::IsTruthy(node.literal);
}

}  // namespace

std::vector<Comparison> ComparisonsWith(const workflow::Workflow& workflow, std::string_view path) {
  absl::flat_hash_set<const Node*> in_concurrency;
  absl::flat_hash_set<const Node*> conditions;
  if (workflow.concurrency) CollectRoots(*workflow.concurrency, in_concurrency);
  for (const workflow::JobSpec& job : workflow.jobs) {
    if (job.concurrency) CollectRoots(*job.concurrency, in_concurrency);
    if (job.condition) conditions.insert(job.condition->expression.get());
  }
  std::vector<Comparison> comparisons;
  for (const auto& root : workflow.expressions) {
    const size_t first = comparisons.size();
    CollectComparisons(*root, path, /*is_alternative=*/false, comparisons);
    for (Comparison& comparison : std::span(comparisons).subspan(first)) {
      comparison.decides &= !in_concurrency.contains(root.get()) && !PicksFromPayload(*root);
      comparison.in_job_if = conditions.contains(root.get());
      comparison.is_alternative &= comparison.in_job_if;
    }
  }
  return comparisons;
}

bool IsDisabled(const std::optional<workflow::Template>& condition) {
  if (!condition) return false;
  return condition->is_constant()
             ? !condition->constant.is_unknown() && !expr::IsTruthy(condition->constant)
             : IsFalse(*condition->expression);
}

namespace {

using Path = std::span<const std::string>;

bool IsFalseText(const expr::Value& value) {
  return value.is_scalar() && expr::ToText(value) == "false";
}

bool IsEventInput(Path path) {
  return path.size() == 4 && path[0] == "github" && path[1] == "event" && path[2] == "inputs";
}

bool IsOutput(Path path) {
  return path.size() == 4 && HasWord("needs steps jobs", path[0]) && path[2] == "outputs";
}

// Returns whether a value that is written to an output can be the string 'false'.
bool CanGiveFalse(const Node& node, const Workflow& workflow, const JobSpec& job, int depth);

bool CanGiveFalse(const workflow::Binding* output, const Workflow& workflow, const JobSpec& job,
                  int depth) {
  if (output == nullptr) return false;
  return output->value.expression == nullptr
             ? IsFalseText(output->value.constant)
             : CanGiveFalse(*output->value.expression, workflow, job, depth);
}

bool StepGivesFalse(const workflow::Step& step, const std::string& name, const Workflow& workflow,
                    const JobSpec& job) {
  if (!step.run) return steps::IsBooleanOutput(step.uses, name);
  return std::ranges::any_of(steps::AnalyzeStep(step).outputs, [&](const steps::Assignment& it) {
    const Node* pasted = it.value.holes.size() == 1 && it.value.text.size() == 1
                             ? it.value.holes[0].expression
                             : nullptr;
    return EqualsFolded(it.name, name) &&
           (pasted != nullptr ? IsBoolean(*pasted, workflow, job)
                              : EqualsFolded(it.value.text, "false"));
  });
}

bool OutputGivesFalse(Path path, const Workflow& workflow, const JobSpec& job, int depth) {
  constexpr int kDeepest = 4;
  if (path[0] == "steps") {
    const auto step = std::ranges::find_if(
        job.steps, [&](const auto& it) { return EqualsFolded(it.id, path[1]); });
    return step != job.steps.end() && StepGivesFalse(*step, path[3], workflow, job);
  }
  const JobSpec* producer = FindFolded(workflow.jobs, path[1]);
  if (producer == nullptr || depth > kDeepest) return false;
  if (!producer->call)
    return CanGiveFalse(FindFolded(producer->outputs, path[3]), workflow, *producer, depth + 1);
  const Workflow* callee = producer->call->callee;
  return callee != nullptr &&
         CanGiveFalse(FindFolded(callee->On(plan::kWorkflowCall)->outputs, path[3]), *callee,
                      *producer, depth + 1);
}

bool CanGiveFalse(const Node& node, const Workflow& workflow, const JobSpec& job, int depth) {
  if (node.kind == Node::Kind::kLiteral) return IsFalseText(node.literal);
  if (IsBoolean(node, workflow, job)) return true;
  if (node.kind == Node::Kind::kOr) return CanGiveFalse(node.operands.back(), workflow, job, depth);
  const std::vector<std::string> path = node.Path();
  return IsOutput(path) && OutputGivesFalse(path, workflow, job, depth);
}

bool IsBooleanInEveryRow(const std::string& key, const JobSpec& job) {
  if (job.constant_matrix == nullptr) return false;
  bool any = false;
  for (const plan::MatrixRow& row : job.constant_matrix->rows) {
    const expr::Value* value = row.values.Find(key);
    if (value != nullptr && !value->is_boolean()) return false;
    any |= value != nullptr;
  }
  return any;
}

}  // namespace

std::vector<const workflow::Input*> InputsAt(Path path, const Workflow& workflow) {
  std::vector<const workflow::Input*> inputs;
  if (!IsEventInput(path) && (path.size() != 2 || path[0] != "inputs")) return inputs;
  for (const workflow::Trigger& trigger : workflow.triggers) {
    const workflow::Input* input = FindFolded(trigger.inputs, path.back());
    if (input != nullptr && (path.size() == 2 || trigger.name == plan::kWorkflowDispatch))
      inputs.push_back(input);
  }
  return inputs;
}

bool IsBoolean(const Node& node, const Workflow& workflow, const JobSpec& job) {
  if (node.kind == Node::Kind::kComparison || node.kind == Node::Kind::kNot ||
      node.literal.is_boolean())
    return true;
  if (node.kind == Node::Kind::kCall)
    return HasWord("contains startswith endswith", absl::AsciiStrToLower(node.name));
  if (node.kind == Node::Kind::kAnd || node.kind == Node::Kind::kOr)
    return std::ranges::all_of(node.operands,
                               [&](const Node& it) { return IsBoolean(it, workflow, job); });
  const std::vector<std::string> path = node.Path();
  if (path.size() == 2 && path[0] == "matrix") return IsBooleanInEveryRow(path[1], job);
  if (path.size() == 2 && path[0] == "inputs") {
    const std::vector<const workflow::Input*> inputs = InputsAt(path, workflow);
    return !inputs.empty() &&
           std::ranges::all_of(inputs, [](const auto* it) { return it->type == "boolean"; });
  }
  return path.size() > 1 && path[0] == "github" && !Contains(path, "inputs") &&
         !Contains(path, "client_payload") &&
         HasWord("created deleted draft forced fork merged prerelease private ref_protected",
                 path.back());
}

bool IsText(Path path, const Workflow& workflow) {
  if (IsOutput(path) || IsEventInput(path) || (path.size() == 2 && HasWord("env vars", path[0])))
    return true;
  const std::vector<const workflow::Input*> inputs = InputsAt(path, workflow);
  return !inputs.empty() && std::ranges::all_of(inputs, [](const auto* it) {
    return HasWord("string choice", it->type);
  });
}

bool CanBeFalseText(Path path, const Workflow& workflow, const JobSpec& job) {
  if (IsOutput(path)) return OutputGivesFalse(path, workflow, job, 0);
  return IsText(path, workflow) &&
         std::ranges::any_of(InputsAt(path, workflow), [](const auto* it) {
           return it->type == "boolean" || Contains(it->options, "false") ||
                  (it->fallback && IsFalseText(it->fallback->constant));
         });
}

}  // namespace muster::checks
