#include "lib/workflow/recovery.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/expr/coerce.h"
#include "lib/expr/unknown.h"
#include "lib/workflow/conform.h"
#include "lib/workflow/schema.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {
namespace {

using yaml::Node;

Template InDoubt(const Location& at) {
  return {.location = at, .constant = expr::NewUnknown({"a part with errors", "", at}).At(at)};
}

// Tells which parts of a document hold errors.
class Errors {
 public:
  explicit Errors(const Diagnostics& problems) {
    for (const Diagnostic& problem : problems.all()) {
      if (problem.severity != Severity::kError) continue;
      starts_.push_back(problem.location.begin);
      words_.insert(FoldCase(problem.location.FirstLine().text()));
    }
    std::ranges::sort(starts_);
  }

  size_t CountIn(const Location& span) const {
    return std::ranges::upper_bound(starts_, span.end) -
           std::ranges::lower_bound(starts_, span.begin);
  }

  // An alias brings in nodes that are written elsewhere.
  bool In(const Node* node) const {
    return node != nullptr &&
           (CountIn(node->location) > 0 ||
            std::ranges::any_of(node->items, [&](const Node* it) { return In(it); }) ||
            std::ranges::any_of(node->entries,
                                [&](const Node::Entry& it) { return In(it.value); }));
  }

  // Whether a mapping has errors outside its values, as a misspelt, missing or repeated key is.
  bool InKeysOf(const Node& mapping) const {
    size_t in_values = 0;
    for (const Node::Entry& entry : mapping.entries) {
      if (entry.value->location.begin >= entry.key->location.end)
        in_values += CountIn(entry.value->location);
    }
    return CountIn(mapping.location) > in_values;
  }

  // Whether one underlines this word, as that about a repeated key does.
  bool Underline(std::string_view word) const { return words_.contains(FoldCase(word)); }

 private:
  std::vector<uint32_t> starts_;
  absl::flat_hash_set<std::string> words_;
};

// A broken expression may read any input that it names.
void CountInputsAsRead(const Node& node, Workflow& workflow) {
  for (const Trigger& trigger : workflow.triggers) {
    for (const Input& input : trigger.inputs) {
      if (absl::StrContainsIgnoreCase(node.location.text(), input.name))
        workflow.inputs_read.insert(absl::AsciiStrToLower(input.name));
    }
  }
}

// Whether it is in doubt where the job runs, what it calls, or which outputs it has.
bool IsKindInDoubt(const Node& node, const Errors& errors, bool wholly, const JobSpec& job) {
  const auto has_errors = [&](const char* key) { return errors.In(node.Find(key)); };
  if (job.call)
    return wholly ||
           std::ranges::any_of(std::array{"uses", "with", "secrets", "permissions"}, has_errors);
  const std::array<std::string, 1> outputs = {"outputs"};
  return !job.runs_on || has_errors("runs-on") || has_errors("outputs") ||
         errors.Underline("outputs") ||
         std::ranges::any_of(node.entries, [&](const Node::Entry& it) {
           return errors.In(it.key) && !NearMiss(it.name, outputs).empty();
         });
}

// With `wholly`, any key may be missing or mean something else.
void RecoverJob(const Node& node, const Errors& errors, bool wholly, JobSpec& job) {
  job.has_errors = true;
  // The steps of a job that has no runner are not read.
  std::erase_if(job.expressions,
                [&](const Expression& it) { return it.step && *it.step >= job.steps.size(); });
  const auto in_doubt = [&](std::string_view key) { return wholly || errors.In(node.Find(key)); };
  if (in_doubt("if") || in_doubt("needs")) {
    job.condition = InDoubt(job.definition->condition_location);
    job.checks_status = true;
  }
  if (errors.In(node.Find("name"))) job.display_name = InDoubt(job.location);
  if (in_doubt("concurrency")) job.concurrency.reset();
  if (in_doubt("permissions")) job.permissions.reset();
  if (errors.In(node.Find("timeout-minutes"))) job.timeout.reset();
  if (in_doubt("environment")) job.environment.reset();
  if (in_doubt("continue-on-error")) job.continues_on_error.reset();
  for (Binding& output : job.outputs) output.value = InDoubt(output.value.location);
  if (errors.In(node.Find("strategy")) || !job.strategy) {
    job.constant_matrix = nullptr;
    if (in_doubt("strategy")) job.strategy = InDoubt(job.location);
  }
  if (!IsKindInDoubt(node, errors, wholly, job)) return;
  job.runs_on.reset();
  job.call = Call{.target = job.name, .location = job.location, .unreadable = true};
}

// The jobs of a cycle, and those after it, have no order.
std::vector<bool> BreakCycles(Workflow& workflow) {
  std::vector<bool> unordered(workflow.jobs.size(), true);
  for (const size_t job : workflow.order) unordered[job] = false;
  for (size_t i = 0; i < unordered.size(); ++i) {
    if (!unordered[i]) continue;
    workflow.order.push_back(i);
    JobSpec& job = workflow.jobs[i];
    job.needs = job.indirect_needs = {};
    job.definition->needs.clear();
  }
  return unordered;
}

Workflow::Damage DamageOf(const Node* on, const Errors& errors, const Workflow& workflow) {
  if (workflow.triggers.empty() || errors.Underline("on")) return Workflow::Damage::kEvents;
  if (!errors.In(on)) return Workflow::Damage::kSomeParts;
  return on->is_mapping() && !errors.InKeysOf(*on) ? Workflow::Damage::kTriggerSettings
                                                   : Workflow::Damage::kEvents;
}

}  // namespace

void Recover(const Diagnostics& problems, Workflow& workflow) {
  const Errors errors(problems);
  const Node& root = workflow.document->root();
  workflow.damage = DamageOf(root.Find("on"), errors, workflow);
  if (errors.In(root.Find("concurrency"))) workflow.concurrency.reset();
  if (errors.In(root.Find("permissions"))) workflow.permissions.reset();
  if (errors.In(root.Find("env")) || errors.InKeysOf(root))
    workflow.env.push_back({"", InDoubt(root.location.FirstLine()), root.location.FirstLine()});
  for (const auto& [name, key, value] : root.entries) {
    if (name != "on" && name != "jobs" && (errors.In(key) || errors.In(value)))
      CountInputsAsRead(*value, workflow);
  }

  const std::vector<bool> unordered = BreakCycles(workflow);
  const bool repeats_ids = !workflow.jobs.empty() && errors.InKeysOf(*root.Find("jobs"));
  for (size_t i = 0; i < workflow.jobs.size(); ++i) {
    const auto& [name, key, node] = root.Find("jobs")->entries[i];
    const bool wholly = unordered[i] || (repeats_ids && errors.Underline(name)) || errors.In(key) ||
                        errors.InKeysOf(*node);
    if (!wholly && !errors.In(node)) continue;
    RecoverJob(*node, errors, wholly, workflow.jobs[i]);
    CountInputsAsRead(*node, workflow);
  }
}

std::vector<std::string> CheckNamePrefixes(const yaml::Node::Entry& job) {
  std::vector<std::string> prefixes = {job.name};
  for (const auto& [name, key, value] : job.value->entries) {
    // An unknown key may be a slip for `name`.
    if (!value->is_scalar() || (name != "name" && IsWorkflowKey(name))) continue;
    const std::string text = expr::ToText(value->value);
    prefixes.emplace_back(
        absl::StripAsciiWhitespace(std::string_view(text).substr(0, text.find("${{"))));
  }
  return prefixes;
}

}  // namespace muster::workflow
