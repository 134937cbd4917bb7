#include "lib/actions/memo.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/actions/evaluate_row.h"
#include "lib/actions/evaluate_rows.h"
#include "lib/actions/needs.h"
#include "lib/actions/reads.h"
#include "lib/actions/run.h"
#include "lib/actions/run_state.h"
#include "lib/actions/template.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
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

template <typename... Scalars>
void AppendBytes(std::string& key, const Scalars&... scalars) {
  (key.append(reinterpret_cast<const char*>(&scalars), sizeof scalars), ...);
}

// Equal for values that no expression can tell apart, and that stand at the same line and column.
void AppendKey(const Value& value, std::string& key) {
  if (value.is_string()) {
    key += value.string();
  } else if (value.is_scalar()) {
    AppendBytes(key, expr::ToNumber(value));
  } else if (value.is_array()) {
    for (const Value& item : value.array().items) AppendKey(item, key);
  } else if (value.is_object()) {
    for (const auto& [name, member] : value.object().members) AppendKey(member, key += name);
    if (value.object().rest) AppendKey(*value.object().rest, key);
  } else {
    const expr::Unknown& unknown = value.unknown();
    key += unknown.text;
    key += unknown.prefix;
    AppendBytes(key, unknown.prefix.size(), unknown.type, unknown.truth.Fingerprint());
    for (const auto& source : unknown.sources) AppendBytes(key, source->fingerprint);
  }
  AppendBytes(key, std::array{static_cast<int>(value.kind()), static_cast<int>(key.size()),
                              value.origin().line, value.origin().column});
}

// Keys the value at a path, or else the last one on the way, from which it follows.
void AppendKey(const Path& path, const expr::Object& contexts, std::string& key) {
  const expr::Object* object = &contexts;
  for (const std::string& name : path) {
    const Value* member = object->Find(name);
    key += member == nullptr ? '?' : '.';
    if (member == nullptr || !member->is_object() || &name == &path.back()) {
      AppendKey(member != nullptr ? *member : object->rest.value_or(Value()), key);
      return;
    }
    object = &member->object();
  }
}

std::string KeyOf(const Paths& paths, const expr::Scope& scope) {
  std::string key;
  key.reserve(paths.size() * 64 + 16);
  for (const Path& path : paths) AppendKey(path, scope.contexts, key);
  return key;
}

}  // namespace

bool Memo::Expansion::IsUnconditional() const {
  // Inner conditions that are not known might be settled by the outer one.
  return std::ranges::all_of(
             jobs, [](const plan::Job& job) { return job.condition.known() && !job.unexpanded; }) &&
         std::ranges::all_of(visits, &Condition::known, &Visit::condition);
}

std::unique_ptr<Memo::Expansion> Memo::Expansion::Under(const Condition& reached) const {
  auto narrowed = std::make_unique<Expansion>(*this);
  for (plan::SharedJob& shared : narrowed->jobs) {
    if ((*shared).status == plan::Status::kSkipped) continue;
    plan::Job job = shared;
    job.condition = reached;
    // They come back after the condition's own.
    std::erase_if(job.unknowns, [&](const auto& it) { return Contains(job.depends_on, it); });
    Conclude(job);
    shared = plan::SharedJob(std::move(job));
  }
  for (Visit& visit : narrowed->visits) visit.condition = visit.condition & reached;
  for (Lock& lock : narrowed->locks) lock.entered = lock.entered & reached;
  return narrowed;
}

Memo::OfJob& Memo::Of(const Job& job) {
  std::unique_ptr<OfJob>& known = jobs_[&job];
  if (known == nullptr)
    known = std::make_unique<OfJob>(job.condition ? PathsRead(*job.condition) : Paths(),
                                    row_reads_.Of(job));
  return *known;
}

Condition Memo::Gate(const Job& job, const expr::Scope& scope, const Condition& reached,
                     RunState& state) {
  OfJob& known = Of(job);
  std::string key = KeyOf(known.gate_paths, scope);
  if (job.checks_status) AppendBytes(key, scope.success.Fingerprint(), scope.failure.Fingerprint());
  if (const auto found = known.gates.find(key); found != known.gates.end()) return found->second;
  Location blame;
  const absl::StatusOr<Value> value = Evaluate(*job.condition, scope, blame);
  if (!value.ok()) return expr::Truth(state.Evaluate(*job.condition, scope, reached));
  return known.gates[std::move(key)] = expr::Truth(*value);
}

const Memo::Expansion* Memo::Expand(const Workflow& workflow, const Job& job,
                                    const plan::Job& instance, const expr::Scope& scope,
                                    const RunState& state) {
  OfJob& known = Of(job);
  std::string key = KeyOf(known.row_reads.paths, scope);
  AppendBytes(key, instance.condition.Fingerprint(),
              known.row_reads.failures && state.setting().scenario().open);
  if (const auto found = known.expansions.find(key); found != known.expansions.end())
    return found->second.get();

  if (!instance.condition.known()) {
    plan::Job certain = instance;
    certain.condition = true;
    const Expansion* sure = Expand(workflow, job, certain, scope, state);
    if (sure != nullptr && sure->IsUnconditional())
      return (known.expansions[key] = sure->Under(instance.condition)).get();
  }
  Run run;
  RunSetting setting = state.setting();
  setting.keep_locks = true;  // A later scenario may want them.
  RunState trial(run, setting, state.contexts());
  plan::SharedJobs jobs;
  Ending ending = EvaluateRows(workflow, job, instance, scope, trial, jobs);
  std::unique_ptr<Expansion>& expansion = known.expansions[key];
  // How grave a problem is, and what the catalog assumes, rest on more than the key holds.
  if (run.problems.all().empty() && !trial.used_knowledge) {
    expansion =
        std::make_unique<Expansion>(std::move(jobs), std::move(run.visits), std::move(run.locks),
                                    std::move(ending), trial.admitted());
  }
  return expansion.get();
}

Ending Memo::Rows(const Workflow& workflow, const Job& job, const plan::Job& instance,
                  const expr::Scope& scope, RunState& state, plan::SharedJobs& jobs) {
  const Expansion* expansion = Expand(workflow, job, instance, scope, state);
  if (expansion == nullptr || !state.AdmitAll(expansion->admitted))
    return EvaluateRows(workflow, job, instance, scope, state, jobs);
  Append(jobs, expansion->jobs);
  Append(state.run().visits, expansion->visits);
  if (state.setting().keep_locks) Append(state.run().locks, expansion->locks);
  return expansion->ending;
}

}  // namespace muster::actions
