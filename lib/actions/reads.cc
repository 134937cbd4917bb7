#include "lib/actions/reads.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "lib/actions/template.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/expr/syntax.h"
#include "lib/plan/events.h"

namespace muster::actions {
namespace {

void Collect(const expr::Node& node, Paths& paths) {
  const std::vector<std::string> path = node.Path();
  // A key with a dot in it would read as two, so its parent stands for it.
  if (!path.empty() && std::ranges::none_of(path, [](const std::string& key) {
        return absl::StrContains(key, '.');
      })) {
    paths.insert(absl::StrJoin(path, "."));
    return;
  }
  for (const expr::Node& operand : node.operands) Collect(operand, paths);
}

void Collect(const Template& part, Paths& paths) {
  if (part.expression != nullptr) Collect(*part.expression, paths);
  for (const Template& key : part.keys) Collect(key, paths);
  for (const Template& item : part.items) Collect(item, paths);
}

void Collect(const std::optional<Template>& part, Paths& paths) {
  if (part) Collect(*part, paths);
}

bool IsUnder(std::string_view path, std::string_view context) {
  return path.substr(0, path.find('.')) == context;
}

bool IsAlwaysScalar(const std::string& path) {
  const std::string_view last = std::string_view(path).substr(path.rfind('.') + 1);
  return IsUnder(path, "github") &&
         Contains(std::array{"event_name", "number", "ref", "ref_name", "ref_type", "sha"}, last);
}

// An input that no job's row rests on still counts if it could fail the run.
bool MayFail(const Input& input, const Template& value) {
  if (value.expression == nullptr) return false;
  const bool is_text = value.expression->kind == expr::Node::Kind::kText;
  bool may_fail = input.type != "string";
  value.expression->Walk([&](const expr::Node& node) {
    may_fail |= node.kind == expr::Node::Kind::kCall || node.kind == expr::Node::Kind::kWildcard;
  });
  return may_fail || (!is_text && !std::ranges::all_of(PathsRead(value), IsAlwaysScalar));
}

bool CollectRows(const Job& job, Paths& paths);

bool CollectCall(const Call& call, Paths& paths) {
  if (call.callee == nullptr) return false;
  const Trigger& declared = *call.callee->On(plan::kWorkflowCall);
  Paths inner;
  Collect(call.callee->concurrency, inner);
  for (const Input& input : declared.inputs) Collect(input.fallback, inner);
  for (const Job& job : call.callee->jobs) {
    Collect(job.condition, inner);
    if (!CollectRows(job, inner)) return false;
  }
  for (const Binding& passed : call.with) {
    const std::string path = "inputs." + absl::AsciiStrToLower(passed.name);
    const bool read = std::ranges::any_of(
        inner, [&](const std::string& it) { return it == "inputs" || it.starts_with(path); });
    if (read || MayFail(*FindFolded(declared.inputs, passed.name), passed.value))
      Collect(passed.value, paths);
  }
  std::erase_if(inner, [](const std::string& path) {
    return !IsUnder(path, "github") && !IsUnder(path, "vars");
  });
  paths.merge(inner);
  return declared.outputs.empty();
}

bool CollectRows(const Job& job, Paths& paths) {
  for (const auto* part :
       {&job.strategy, &job.display_name, &job.runs_on, &job.timeout, &job.concurrency})
    Collect(*part, paths);
  return job.outputs.empty() && (!job.call || CollectCall(*job.call, paths));
}

}  // namespace

Paths PathsRead(const Template& part) {
  Paths paths;
  Collect(part, paths);
  return paths;
}

std::optional<Paths> PathsBehindRows(const Job& job) {
  Paths paths;
  // A matrix that the catalog feeds comes with more than its text.
  Collect(job.strategy, paths);
  if (std::ranges::any_of(paths, [](const std::string& path) { return IsUnder(path, "needs"); }) ||
      !CollectRows(job, paths))
    return std::nullopt;
  std::erase_if(paths, [](const std::string& path) {
    return IsUnder(path, "matrix") || IsUnder(path, "strategy");
  });
  return paths;
}

}  // namespace muster::actions
