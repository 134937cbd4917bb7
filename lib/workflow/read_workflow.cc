#include "lib/workflow/read_workflow.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/limits.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/read_job.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/read_triggers.h"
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

  // Whether an error underlines this word, as the error about a repeated key does.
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

// Whether errors make it uncertain where the job runs, what it calls, or which outputs it has.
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
    // An unknown key may be a misspelling of `name`.
    if (!value->is_scalar() || (name != "name" && IsWorkflowKey(name))) continue;
    const std::string text = expr::ToText(value->value);
    prefixes.emplace_back(
        absl::StripAsciiWhitespace(std::string_view(text).substr(0, text.find("${{"))));
  }
  return prefixes;
}

size_t DigestOf(const yaml::Node& node) {
  if (node.is_scalar()) {
    const std::string other = node.value.is_string() ? "" : expr::ToText(node.value);
    return absl::HashOf(
        absl::StripTrailingAsciiWhitespace(node.value.is_string() ? node.value.string() : other));
  }
  size_t digest = 0;
  for (const yaml::Node* item : node.items) digest = absl::HashOf(digest, DigestOf(*item));
  for (const yaml::Node::Entry& entry : node.entries)
    digest += absl::HashOf(entry.name, DigestOf(*entry.value));
  return digest;
}

namespace {

constexpr size_t kMaxWorkflowBytes = 512'000;

void ReadRoot(const yaml::Node& root, Workflow& workflow, FieldReader& reader) {
  workflow.name = TextOf(root.Find("name"));
  if (const yaml::Node* on = root.Find("on")) workflow.triggers = ReadTriggers(*on, reader);
  workflow.concurrency = reader.ReadConcurrency(root.Find("concurrency"));
  workflow.permissions = ReadPermissions(root.Find("permissions"));
  workflow.env = reader.ReadBindings(root.Find("env"), FieldReader::Role::kAtRunTime);
  workflow.defaults = ReadDefaults(root.Find("defaults"), reader);
  const yaml::Node* jobs = root.Find("jobs");
  if (jobs == nullptr) return;
  if (jobs->entries.empty())
    reader.Error(jobs->location.FirstLine(), "a workflow needs at least one job");
  if (jobs->entries.size() > plan::kMaxJobsPerFile) {
    reader.Error(jobs->location.FirstLine(),
                 absl::StrCat("Muster reads at most ", plan::kMaxJobsPerFile, " jobs in one file"));
    return;
  }
  workflow.jobs.reserve(jobs->entries.size());
  for (const yaml::Node::Entry& entry : jobs->entries)
    workflow.jobs.push_back(ReadJob(entry, reader));
  ReadNeeds(*jobs, workflow, reader);
}

}  // namespace

std::unique_ptr<Workflow> ReadWorkflow(const std::string& path, std::string_view bytes,
                                       Diagnostics& diagnostics) {
  if (bytes.size() > kMaxWorkflowBytes) {
    const auto unread = std::make_shared<SourceFile>(path, "");
    diagnostics.Error(Location::WholeFile(*unread),
                      absl::StrCat("this file has ", bytes.size(),
                                   " bytes, and GitHub starts no run of one that has more than ",
                                   kMaxWorkflowBytes));
    return nullptr;
  }
  const std::shared_ptr<const SourceFile> file = DecodeSource(path, bytes, diagnostics);
  if (file == nullptr) return nullptr;
  Diagnostics of_yaml;
  const std::shared_ptr<const yaml::Document> document =
      yaml::Document::Parse(*file, of_yaml, /*recover=*/true);
  if (document == nullptr) {
    diagnostics.AddAll(of_yaml);
    return nullptr;
  }

  auto workflow =
      std::make_unique<Workflow>(Workflow{.path = path, .source = file, .document = document});
  Diagnostics found;
  FieldReader reader(Conform(document->root(), WorkflowShape(), found), found);
  ReadRoot(document->root(), *workflow, reader);
  std::move(reader).Finish(*workflow);

  // On a line with a YAML error, any other error is only a consequence, so it is dropped.
  absl::flat_hash_set<int> lost;
  for (const Diagnostic& mistake : of_yaml.all()) lost.insert(mistake.location.line());
  std::vector<Diagnostic> in_order = of_yaml.all();
  for (const Diagnostic& problem : found.all()) {
    if (!lost.contains(problem.location.line())) in_order.push_back(problem);
  }
  std::ranges::stable_sort(in_order, {}, [](const Diagnostic& it) { return it.location.line(); });
  for (Diagnostic& problem : in_order) diagnostics.Add(std::move(problem));
  found.AddAll(of_yaml);
  if (found.has_errors()) Recover(found, *workflow);
  return workflow;
}

}  // namespace muster::workflow
