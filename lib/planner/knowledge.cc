#include "lib/planner/knowledge.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/overload.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/explain.h"
#include "lib/catalog/rows.h"
#include "lib/evaluate/knowledge.h"
#include "lib/expr/cases.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/functions.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/limits.h"
#include "lib/plan/scenario.h"
#include "lib/planner/feeds.h"
#include "lib/steps/actions.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {

using expr::Value;

namespace {

void AddToKey(std::string& key, const void* thing, std::initializer_list<std::string_view> texts) {
  absl::StrAppend(&key, "@", absl::Hex(thing));
  for (const std::string_view text : texts) absl::StrAppend(&key, " ", text.size(), ":", text);
}

}  // namespace

bool AppliesTo(std::string_view workflow_name, std::string_view job_id,
               const workflow::Workflow& workflow, const workflow::JobSpec& job) {
  if (!job_id.empty())
    return EqualsFolded(job_id, job.name) &&
           (workflow_name.empty() || plan::NamesWorkflow(workflow_name, workflow.path));
  if (!job.call) return false;
  return plan::NamesWorkflow(workflow_name,
                             job.call->repository.empty()
                                 ? job.call->path
                                 : absl::StrCat(job.call->repository, "/", job.call->path));
}

CatalogKnowledge::CatalogKnowledge(const catalog::Catalog& catalog, const plan::Scenario& scenario,
                                   bool explain)
    : catalog_(catalog), scenario_(scenario), explain_(explain) {
  AddToKey(key_, scenario.changed_files.get(), {});
  for (const auto& [workflow, job, name, value] : scenario.assumptions)
    AddToKey(key_, nullptr, {workflow, job, name, value});
  for (const auto& given : scenario.context) {
    if (given.first.starts_with("needs.") || given.first.ends_with("()"))
      AddToKey(key_, nullptr, {given.first, given.second});
  }
}

std::optional<std::string> CatalogKnowledge::AssumedResult(const workflow::JobSpec& job) const {
  const auto* given = FindLast(scenario_.context, [&](const auto& it) {
    return EqualsFolded(it.first, absl::StrCat("needs.", job.name, ".result"));
  });
  return given == nullptr ? std::nullopt : std::optional(given->second);
}

absl::StatusOr<expr::Object> CatalogKnowledge::AssumedOutputs(const workflow::Workflow& workflow,
                                                              const workflow::JobSpec& job,
                                                              const expr::Scope& scope,
                                                              const Value& callee_inputs,
                                                              Location& blame) {
  expr::Object outputs;
  for (const catalog::Feed& feed : catalog_.facts.feeds) {
    if (!AppliesTo(feed.workflow, feed.job, workflow, job)) continue;
    ASSIGN_OR_RETURN(const Value event, Compute(feed.event, job, feed.output, scope, blame));
    blame = feed.location;
    ASSIGN_OR_RETURN(const Gathered gathered, event.is_unknown() ? GatherEachCase(feed, event)
                                                                 : Gather(feed, event.string()));
    outputs.Set(feed.output, gathered.rows);
    outputs.Set(CountOutputOf(feed, job), gathered.count);
  }
  for (const catalog::Assumption& assumption : catalog_.facts.assumptions) {
    if (!AppliesTo(assumption.workflow, assumption.job, workflow, job)) continue;
    expr::Scope own = scope;
    if (assumption.job.empty()) own.contexts.Set("inputs", callee_inputs);
    ASSIGN_OR_RETURN(const Value value,
                     Compute(assumption.value, job, assumption.output, std::move(own), blame));
    outputs.Set(assumption.output, value);
  }
  for (const auto& [name, value] : GivenOutputs(workflow, job).members) outputs.Set(name, value);
  return outputs;
}

expr::Object CatalogKnowledge::GivenOutputs(const workflow::Workflow& workflow,
                                            const workflow::JobSpec& job) const {
  expr::Object outputs;
  for (const plan::AssumedOutput& assumed : scenario_.assumptions) {
    if (AppliesTo(assumed.workflow, assumed.job, workflow, job))
      outputs.Set(assumed.name, Value::String(assumed.value).At(job.location));
  }
  return outputs;
}

absl::StatusOr<Value> CatalogKnowledge::Compute(const expr::Node& expression,
                                                const workflow::JobSpec& job,
                                                std::string_view output, expr::Scope scope,
                                                Location& blame) const {
  scope.contexts.Set("changed_files", steps::ChangedFiles(scenario_.changed_files.get()));
  scope.contexts.Set("unknown",
                     expr::NewUnknownContext(
                         {"unknown", absl::StrCat("--assume ", job.name, ".", output, "=VALUE"),
                          expression.location},
                         expr::Unknown::Type::kScalar));
  ASSIGN_OR_RETURN(const Value value, expr::Evaluate(expression, scope, &blame));
  return expr::Stringify(value);
}

CatalogKnowledge::Gathered CatalogKnowledge::GatherEachCase(const catalog::Feed& feed,
                                                            const Value& event) {
  const Value rows = expr::UnknownCall("gather", std::array{Value::String(feed.matrix), event},
                                       expr::Unknown::Type::kScalar);
  Gathered unknown{rows, expr::UnknownCall("count", {&rows, 1}, expr::Unknown::Type::kScalar)};
  // A row has one list of reasons, which cannot hold for several events.
  if (explain_) return unknown;
  expr::Cases cases;
  std::optional<Gathered> known;
  for (bool more = true; more; more = cases.Next()) {
    const Value settled = cases.Settle(event);
    if (!settled.is_string() || cases.too_many()) return unknown;
    const absl::StatusOr<Gathered> one = Gather(feed, settled.string());
    if (!one.ok()) return unknown;
    known = !known ? *one
                   : Gathered{expr::Choose(cases.current(), one->rows, known->rows),
                              expr::Choose(cases.current(), one->count, known->count)};
  }
  return *known;
}

absl::StatusOr<CatalogKnowledge::Gathered> CatalogKnowledge::Gather(const catalog::Feed& feed,
                                                                    const std::string& event) {
  const catalog::Matrix& matrix = *catalog_.FindMatrix(feed.matrix);
  RETURN_IF_ERROR(plan::CheckEvent(event));
  AddToKey(key_, &feed, {event});
  const int64_t first = feed.part == 0 ? 0 : int64_t{feed.part - 1} * plan::kMaxMatrixJobs;
  const int64_t end = first + plan::kMaxMatrixJobs;
  int64_t position = 0;
  std::vector<catalog::Row> rows;
  catalog::Expansion expansion(catalog_, matrix, {event, feed.target_os, scenario_.changed_files});
  RETURN_IF_ERROR(expansion.ForEachCandidate([&](const catalog::Candidate& candidate) {
    const bool removed = candidate.decision.removed();
    if (removed && (!explain_ || rows.size() > plan::kMaxJobsPerRun)) return;
    const int shards = removed ? 1 : catalog::ShardsOf(expansion, candidate);
    for (int shard = 1; shard <= shards; ++shard) {
      const int64_t own = removed ? position : position++;
      if (own < first || own >= end) continue;
      const catalog::Row& row = rows.emplace_back(catalog::MakeRow(expansion, candidate, shard));
      evaluate::FedRow fed{row.key, catalog::RowValue(row), removed};
      if (explain_) fed.reasons = catalog::ReasonsFor(expansion, candidate);
      fed_rows_[expr::Canonical(fed.values)] = fed;
    }
  }));
  if (feed.part == 0 && position > end) {
    return absl::InvalidArgumentError(absl::StrCat("gather would fail: matrix ", Quote(matrix.name),
                                                   " has ", position, " jobs, and GitHub allows ",
                                                   end));
  }
  return Gathered{Value::String(catalog::MatrixJson(rows)).At(matrix.location),
                  Value::String(absl::StrCat(std::clamp(position, first, end) - first))};
}

const evaluate::FedRow* CatalogKnowledge::Identify(const Value& row) const {
  if (fed_rows_.empty()) return nullptr;
  const auto found = fed_rows_.find(expr::Canonical(row));
  return found == fed_rows_.end() ? nullptr : &found->second;
}

}  // namespace muster::planner
