#include "lib/actions/memo.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/actions/contexts.h"
#include "lib/actions/evaluate_rows.h"
#include "lib/actions/needs.h"
#include "lib/actions/reads.h"
#include "lib/actions/run.h"
#include "lib/actions/run_state.h"
#include "lib/actions/template.h"
#include "lib/actions/workflow.h"
#include "lib/base/source.h"
#include "lib/expr/coerce.h"
#include "lib/expr/condition.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"

namespace muster::actions {
namespace {

using expr::Condition;
using expr::Value;

// Equal for values that no expression and no message can tell apart.
void AppendKey(const Value& value, std::string& key) {
  if (value.is_array()) {
    for (const Value& item : value.array().items) AppendKey(item, key);
  } else if (value.is_object()) {
    for (const auto& [name, member] : value.object().members) AppendKey(member, key += name);
    if (value.object().rest) AppendKey(*value.object().rest, key);
  } else if (value.is_unknown()) {
    const expr::Unknown& unknown = value.unknown();
    absl::StrAppend(&key, unknown.text, "\n", unknown.prefix, "\n", static_cast<int>(unknown.type),
                    unknown.truth.known());
    for (const auto& source : unknown.sources) absl::StrAppend(&key, "\n", source->fingerprint);
  } else {
    key += expr::ToText(value);
  }
  absl::StrAppend(&key, "\n", static_cast<int>(value.kind()), ":", key.size(), ":",
                  value.origin().line, ":", value.origin().column);
}

std::string KeyOf(const Paths& paths, const expr::Scope& scope) {
  std::string key;
  const Value contexts = paths.empty() ? Value() : Value::Of(scope.contexts);
  for (const std::string& path : paths) AppendKey(ValueAt(contexts, path), key);
  return key;
}

}  // namespace

Memo::OfJob& Memo::Of(const Job& job) {
  std::unique_ptr<OfJob>& known = jobs_[&job];
  if (known == nullptr)
    known = std::make_unique<OfJob>(job.condition ? PathsRead(*job.condition) : Paths(),
                                    PathsBehindRows(job));
  return *known;
}

Condition Memo::Gate(const Job& job, const expr::Scope& scope, const Condition& reached,
                     RunState& state) {
  OfJob& known = Of(job);
  const std::string key = job.checks_status ? "" : KeyOf(known.gate_paths, scope);
  if (const auto found = known.gates.find(key); found != known.gates.end()) return found->second;
  Location blame;
  const absl::StatusOr<Value> value = Evaluate(*job.condition, scope, blame);
  if (!value.ok()) return expr::Truth(state.Evaluate(*job.condition, scope, reached));
  Condition truth = expr::Truth(*value);
  if (!job.checks_status) known.gates.emplace(key, truth);
  return truth;
}

std::unique_ptr<Memo::Expansion> Memo::Expand(const Workflow& workflow, const Job& job,
                                              plan::Job instance, const expr::Scope& scope,
                                              const RunState& state) {
  auto expansion = std::make_unique<Expansion>();
  RunState trial(expansion->run, state.setting(), state.contexts());
  instance.condition = true;
  expansion->ending = EvaluateRows(workflow, job, instance, scope, trial, expansion->jobs);
  // Inner conditions that are not known might be settled by the outer one.
  const bool plain =
      std::ranges::none_of(
          expansion->jobs,
          [](const plan::Job& it) { return it.status == plan::Status::kDepends; }) &&
      std::ranges::all_of(expansion->run.visits, &Condition::known, &Visit::condition);
  return plain && expansion->run.problems.all().empty() && expansion->ending.outputs.members.empty()
             ? std::move(expansion)
             : nullptr;
}

Ending Memo::Rows(const Workflow& workflow, const Job& job, const plan::Job& instance,
                  const expr::Scope& scope, RunState& state, std::vector<plan::Job>& jobs) {
  OfJob& known = Of(job);
  const Expansion* expansion = nullptr;
  if (known.row_paths) {
    const auto [found, is_new] = known.expansions.try_emplace(KeyOf(*known.row_paths, scope));
    if (is_new) found->second = Expand(workflow, job, instance, scope, state);
    expansion = found->second.get();
  }
  if (expansion == nullptr) return EvaluateRows(workflow, job, instance, scope, state, jobs);

  const Condition& reached = instance.condition;
  const expr::Sources sources = reached.sources();
  jobs.reserve(jobs.size() + expansion->jobs.size());
  for (const plan::Job& original : expansion->jobs) {
    if (!state.Admit(job.location)) break;
    plan::Job& copy = jobs.emplace_back(original);
    if (copy.status == plan::Status::kSkipped || reached.known()) continue;
    copy.condition = reached;
    copy.status = plan::Status::kDepends;
    copy.depends_on = sources;
    expr::MergeSources(copy.unknowns, sources);
  }
  for (const Visit& visit : expansion->run.visits) {
    if (state.run().visits.emplace_back(visit).condition.is_true())
      state.run().visits.back().condition = reached;
  }
  for (const Lock& lock : expansion->run.locks)
    state.run().locks.emplace_back(lock).entered = reached;
  return expansion->ending;
}

}  // namespace muster::actions
