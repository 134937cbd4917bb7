#include "lib/actions/reads.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "lib/actions/template.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/syntax.h"
#include "lib/plan/events.h"

namespace muster::actions {
namespace {

void Collect(const expr::Node& node, Paths& paths) {
  if (Path path = node.Path(); !path.empty()) {
    paths.insert(std::move(path));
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

void Collect(const std::vector<Binding>& outputs, Paths& paths) {
  for (const Binding& output : outputs) {
    Collect(output.value, paths);
    for (const std::string& path : output.steps_read)
      paths.insert(Path(absl::StrSplit(absl::AsciiStrToLower(path), '.')));
  }
}

void KeepUnder(std::string_view contexts, Paths& paths) {
  std::erase_if(paths, [&](const Path& path) { return !HasWord(contexts, path.front()); });
}

bool IsAlwaysScalar(const expr::Node& node) {
  using Kind = expr::Node::Kind;
  if (node.kind == Kind::kAnd || node.kind == Kind::kOr)
    return std::ranges::all_of(node.operands, IsAlwaysScalar);
  if (node.kind != Kind::kIndex)
    return node.kind != Kind::kContext && node.kind != Kind::kWildcard && node.kind != Kind::kCall;
  constexpr std::array<std::string_view, 8> kScalars = {"github.sha",
                                                        "github.ref",
                                                        "github.ref_name",
                                                        "github.ref_type",
                                                        "github.event_name",
                                                        "github.event.ref",
                                                        "github.event.pull_request.head.sha",
                                                        "github.event.pull_request.number"};
  return std::ranges::any_of(kScalars, [&](std::string_view path) { return node.IsPath(path); });
}

bool MayFail(const expr::Node& node) {
  return node.kind == expr::Node::Kind::kCall ||
         std::ranges::any_of(node.operands, [](const expr::Node& it) { return MayFail(it); });
}

// False too for a key that is not constant text.
bool HasDistinctKeys(const Template& part) {
  for (auto key = part.keys.begin(); key != part.keys.end(); ++key) {
    const auto same = [&](const Template& earlier) {
      return EqualsFolded(earlier.constant.string(), key->constant.string());
    };
    if (!key->constant.is_string() || std::any_of(part.keys.begin(), key, same)) return false;
  }
  return true;
}

bool Matters(const Input& input, const Binding* passed) {
  if (input.shapes_jobs) return true;
  if (passed == nullptr) return input.fallback && actions::MayFail(*input.fallback);
  // A constant was checked when the call was linked.
  const expr::Node* value = passed->value.expression.get();
  if (value == nullptr) return false;
  return input.type != "string" || !IsAlwaysScalar(*value) || MayFail(*value);
}

}  // namespace

Paths PathsRead(const Template& part) {
  Paths paths;
  Collect(part, paths);
  return paths;
}

bool MayFail(const Template& part) {
  return (part.expression != nullptr && MayFail(*part.expression)) || !HasDistinctKeys(part) ||
         std::ranges::any_of(part.items, [](const Template& it) { return MayFail(it); });
}

void MarkShapingInputs(Workflow& workflow) {
  Trigger* declared = FindByName(workflow.triggers, plan::kWorkflowCall);
  if (declared == nullptr) return;
  Paths paths;
  for (const auto& expression : workflow.expressions) Collect(*expression, paths);
  for (const Job& job : workflow.jobs) Collect(job.outputs, paths);
  KeepUnder("inputs", paths);
  for (Input& input : declared->inputs) {
    input.shapes_jobs = std::ranges::any_of(paths, [&](const Path& path) {
      return path.size() == 1 || EqualsFolded(path[1], input.name);
    });
  }
}

std::vector<Argument> ArgumentsOf(const Call& call, const Trigger& declared) {
  return Mapped(declared.inputs, [&](const Input& input) {
    const Binding* passed = FindFolded(call.with, input.name);
    return Argument{&input, passed, Matters(input, passed)};
  });
}

Reads RowReads::Of(const Job& job) {
  Reads reads;
  for (const auto* part :
       {&job.strategy, &job.display_name, &job.runs_on, &job.timeout, &job.concurrency})
    Collect(*part, reads.paths);
  Collect(job.outputs, reads.paths);
  if (job.call) CollectCall(*job.call, reads);
  KeepUnder("github inputs needs vars", reads.paths);
  return reads;
}

void RowReads::CollectCall(const Call& call, Reads& reads) {
  if (call.callee == nullptr) {
    Collect(call.with, reads.paths);
    return;
  }
  for (const Argument& argument : call.arguments) {
    if (argument.matters && argument.passed != nullptr)
      Collect(argument.passed->value, reads.paths);
  }
  const Reads& inner = OfCallee(*call.callee);
  reads.paths.insert(inner.paths.begin(), inner.paths.end());
  reads.failures = inner.failures;
}

const Reads& RowReads::OfCallee(const Workflow& callee) {
  if (const auto found = of_callees_.find(&callee); found != of_callees_.end())
    return found->second;
  const Trigger& declared = *callee.On(plan::kWorkflowCall);
  Reads reads;
  Collect(callee.concurrency, reads.paths);
  for (const Input& input : declared.inputs) Collect(input.fallback, reads.paths);
  Collect(declared.outputs, reads.paths);
  for (const Job& job : callee.jobs) {
    Collect(job.condition, reads.paths);
    Reads of_job = Of(job);
    reads.paths.merge(of_job.paths);
    reads.failures |= of_job.failures || job.AsksHowNeedsEnded();
  }
  KeepUnder("github vars", reads.paths);
  return of_callees_[&callee] = std::move(reads);
}

}  // namespace muster::actions
