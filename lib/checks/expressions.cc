#include "lib/checks/expressions.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "lib/expr/coerce.h"
#include "lib/expr/json.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using expr::Node;

void CollectRoots(const workflow::Concurrency& concurrency,
                  absl::flat_hash_set<const Node*>& roots) {
  roots.insert(concurrency.group.expression.get());
  if (concurrency.cancels) roots.insert(concurrency.cancels->expression.get());
}

// The texts of contains(fromJSON('[...]'), value).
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

// As in `github.event_name == 'pull_request' && github.event.pull_request.head.sha || github.sha`.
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
      comparison.is_alternative &= conditions.contains(root.get());
    }
  }
  return comparisons;
}

bool IsDisabled(const workflow::JobSpec& job) {
  if (!job.condition) return false;
  return job.condition->is_constant() ? !expr::IsTruthy(job.condition->constant)
                                      : IsFalse(*job.condition->expression);
}

}  // namespace muster::checks
