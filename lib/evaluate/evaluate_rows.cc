#include "lib/evaluate/evaluate_rows.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/evaluate/evaluate_row.h"
#include "lib/evaluate/job_scope.h"
#include "lib/evaluate/knowledge.h"
#include "lib/evaluate/needs_and_if.h"
#include "lib/evaluate/outcome.h"
#include "lib/evaluate/run_state.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/plan/settings.h"
#include "lib/workflow/matrix.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

using expr::Condition;
using expr::Value;

CalleeResult EvaluateCallee(const workflow::Workflow& callee, const plan::Job& caller,
                            expr::Scope scope, RunState& state, plan::SharedJobs& jobs) {
  NeedsAndIfEvaluator needs_and_if(callee, caller, std::move(scope), state);
  std::vector<JobResult> job_results(callee.jobs.size());
  std::vector<plan::SharedJobs> by_definition(callee.jobs.size());
  for (const size_t index : callee.order) {
    if (!state.Admit()) return {};
    const workflow::JobSpec& job = callee.jobs[index];
    PreparedJob prepared = needs_and_if.Prepare(job);
    JobResult rows;
    if (prepared.instance.status == plan::Status::kSkipped) {
      by_definition[index] = {state.Keep(std::move(prepared.instance))};
    } else {
      rows = EvaluateRows(callee, job, std::move(prepared.instance), prepared.scope, state,
                          by_definition[index]);
    }
    job_results[index] = needs_and_if.Finish(job, prepared, std::move(rows));
    needs_and_if.Record(index, job_results[index]);
  }
  for (const plan::SharedJobs& some : by_definition) Append(jobs, some);
  CalleeResult job_result{expr::Condition::Any(Mapped(job_results, &JobResult::ran)).Decided(),
                          expr::Condition::Any(Mapped(job_results, &JobResult::failed))};
  if (callee.On(plan::kWorkflowCall)->outputs.empty()) return job_result;
  for (const JobResult& of_job : job_results) Append(job_result.reasons, of_job.reasons);
  expr::Object context = needs_and_if.ContextOf(callee.order, caller.condition).object();
  // GitHub has been seen to leave `jobs.ID.result` empty, contrary to its documentation.
  for (auto& [id, entry] : context.members) {
    expr::Object with_unknown_result = entry.object();
    with_unknown_result.Set(
        "result", expr::NewUnknown({.name = absl::StrCat("jobs.", id, ".result"),
                                    .hint = absl::StrCat("--assume ", caller.levels.back().job_id,
                                                         ".OUTPUT=VALUE"),
                                    .location = caller.levels.back().location,
                                    .kind = expr::Source::Kind::kNeeds,
                                    .reader = caller.JobIds()},
                                   expr::Unknown::Type::kScalar));
    entry = expr::Value::Of(std::move(with_unknown_result));
  }
  job_result.jobs = expr::Value::Of(std::move(context));
  return job_result;
}

namespace {

// Records what the jobs behind an unknown matrix are like, so that an edit to them still shows.
void FoldInto(const plan::Job& inner, plan::Job& whole) {
  expr::MergeSources(whole.unevaluated_for, inner.Unknowns());
  if (inner.status == plan::Status::kSkipped) return;
  whole.levels.back() = inner.levels[whole.levels.size() - 1];
  if (inner.levels.size() == whole.levels.size()) {
    whole.unevaluated.insert(inner.unevaluated.begin(), inner.unevaluated.end());
    whole.runner = inner.runner;
    whole.runner_group = inner.runner_group;
    whole.runner_location = inner.runner_location;
    whole.timeout_minutes = inner.timeout_minutes;
    whole.timeout_location = inner.timeout_location;
    whole.continues_on_error = inner.continues_on_error;
    whole.environment = inner.environment;
    return;
  }
  plan::Job relative = inner;
  relative.workflow.clear();
  relative.levels.erase(relative.levels.begin(),
                        relative.levels.begin() + std::ssize(whole.levels));
  const auto note = [&](std::string_view part, std::string text) {
    if (!text.empty())
      whole.unevaluated[absl::StrCat(part, " of ", relative.Id())] = Value::Of(std::move(text));
  };
  note("name", inner.name.substr(std::min(whole.name.size() + 3, inner.name.size())));
  note(plan::kRunnerPart, inner.RunnerText());
  note(plan::kTimeoutPart, inner.TimeoutText());
  note("needs", absl::StrJoin(inner.levels.back().needs(), ", "));
  for (const plan::Setting& setting : plan::SettingsOf(relative)) note(setting.name, setting.value);
  if (inner.condition != whole.condition) note("condition", inner.condition.ToString());
  for (const auto& [part, value] : inner.unevaluated) {
    if (!whole.unevaluated.contains(part))
      whole.unevaluated[absl::StrCat(part, " of ", relative.Id())] = value;
  }
}

class RowsEvaluator {
 public:
  RowsEvaluator(const workflow::Workflow& workflow, const workflow::JobSpec& job,
                plan::Job& instance, expr::Scope& scope, RunState& state)
      : workflow_(workflow), job_(job), instance_(instance), scope_(scope), state_(state) {}

  JobResult Evaluate(plan::SharedJobs& jobs) {
    Location blame = job_.location;
    const absl::Status expanded = Expand(blame);
    const bool rows_are_unknown = !expanded.ok() || (matrix_source_ && matrix_ == nullptr);
    instance_.levels.back().visit = NewVisit(rows_are_unknown);
    if (state_.in_absent_rows == 0) state_.pending.visits.push_back(instance_.levels.back().visit);
    if (!expanded.ok()) {
      // A matrix that fails leaves no job behind.
      if (state_.Report(expanded, blame, instance_.condition)) return {.ran = true, .failed = true};
      matrix_source_ = FailedValue(expanded, blame);
    }
    if (rows_are_unknown) return EvaluateUnknownRows(jobs);
    if (matrix_ != nullptr) return EvaluateKnownRows(jobs);
    thread_local const Value of_one_job = StrategyOf({}, Value::Number(0), Value::Number(1));
    scope_.contexts.Set("strategy", of_one_job);
    return EvaluateRow(workflow_, job_, {}, std::move(instance_), scope_, state_, jobs);
  }

 private:
  std::shared_ptr<const plan::Visit> NewVisit(bool rows_are_unknown) const {
    auto visit = std::make_shared<plan::Visit>(job_.definition, instance_.JobIds(), matrix_,
                                               rows_are_unknown);
    if (!matrix_source_) return visit;
    const Value* fail_fast = strategy_.Find("fail-fast");
    visit->fail_fast = fail_fast == nullptr
                           ? Value::Boolean(true)
                           : expr::FromCondition(expr::Truth(*fail_fast)).At(fail_fast->origin());
    const Value* parallel = strategy_.Find("max-parallel");
    if (parallel != nullptr && (parallel->is_unknown() || expr::ToNumber(*parallel) > 0))
      visit->max_parallel = *parallel;
    return visit;
  }
  absl::Status Expand(Location& blame) {
    if (!job_.strategy) return absl::OkStatus();
    ASSIGN_OR_RETURN(strategy_, workflow::Evaluate(*job_.strategy, scope_, blame));
    if (strategy_.is_unknown()) matrix_source_ = strategy_;
    if (!strategy_.is_unknown() && !strategy_.is_object())
      return workflow::WrongType("`strategy` is a mapping", strategy_, blame);
    if (const Value* matrix = strategy_.Find("matrix")) matrix_source_ = *matrix;
    if (!matrix_source_) return absl::OkStatus();
    if (job_.constant_matrix != nullptr && !state_.explain) {
      matrix_ = job_.constant_matrix;
      return absl::OkStatus();
    }
    workflow::MatrixOptions options{.keep_excluded = state_.explain};
    if (const Value* include = matrix_source_->Find("include");
        options.keep_excluded && include != nullptr && include->is_array()) {
      for (const Value& row : include->array().items) {
        const FedRow* fed = state_.knowledge.Identify(row);
        options.max_jobs += fed != nullptr && fed->removed;
      }
    }
    ASSIGN_OR_RETURN(matrix_, workflow::ExpandMatrix(*matrix_source_, options, blame));
    // A generator or a feed may have given rows for each of several cases.
    if (matrix_ == nullptr &&
        (state_.wanted_outputs.machine() != nullptr || state_.knowledge.HasFedRows()))
      matrix_ = workflow::ExpandCases(*matrix_source_, state_.tracker.InFull(instance_.condition));
    return absl::OkStatus();
  }

  void SetStrategy(const Value& index, const Value& total) {
    scope_.contexts.Set("strategy", StrategyOf(*instance_.levels.back().visit, index, total));
  }

  void SetUnknownStrategy() {
    const auto unknown = [&](const char* text) {
      return expr::Derive(expr::Unknown::Kind::kNamed, text, {&*matrix_source_, 1},
                          expr::Unknown::Type::kScalar);
    };
    SetStrategy(unknown("strategy.job-index"), unknown("strategy.job-total"));
  }

  JobResult EvaluateUnknownRows(plan::SharedJobs& jobs) {
    SetUnknownStrategy();
    const plan::MatrixRow any_row{.values = expr::Derive(expr::Unknown::Kind::kNamed, "matrix",
                                                         {&*matrix_source_, 1},
                                                         expr::Unknown::Type::kAny)};
    plan::Job whole = instance_;
    AppendName(job_, any_row, WithMatrix(any_row), state_, whole);
    whole.name_is_known = false;
    whole.unexpanded = true;
    whole.unevaluated[std::string(plan::kMatrixPart)] = *matrix_source_;
    whole.hidden_by = expr::SourcesOf(*matrix_source_);
    if (state_.explain) {
      whole.reasons.push_back({absl::StrCat("the matrix of ", job_.name, " is not known: ",
                                            Ellipsize(expr::Describe(*matrix_source_), 200)),
                               job_.strategy->location});
    }
    plan::SharedJobs inner;
    JobResult job_result = EvaluateRow(workflow_, job_, any_row, plan::Job(instance_),
                                       WithMatrix(any_row), state_, inner);
    for (const plan::Job& it : inner) FoldInto(it, whole);
    Conclude(whole);

    jobs.push_back(state_.Keep(std::move(whole)));
    return job_result;
  }

  const expr::Scope& WithMatrix(const plan::MatrixRow& row) {
    scope_.contexts.Set("matrix", row.values);
    return scope_;
  }

  plan::Job InstanceFor(const plan::MatrixRow& row) {
    plan::Job job = instance_;
    job.levels.back().SetRow(row.values, row.appended ? std::vector<std::string>() : matrix_->axes);
    if (row.exists.known()) return job;
    job.condition = (job.condition & row.exists).Decided();
    if (state_.tracker.InFull(job.condition).Decided().is_false()) job.condition = false;
    return job;
  }

  JobResult EvaluateKnownRows(plan::SharedJobs& jobs) {
    const bool count_is_known =
        std::ranges::all_of(matrix_->rows, &Condition::known, &plan::MatrixRow::exists);
    if (!count_is_known) SetUnknownStrategy();
    std::optional<JobResult> merged;
    absl::flat_hash_map<std::pair<std::string, int>, int> seen;
    double index = 0;
    for (const plan::MatrixRow& row : matrix_->rows) {
      if (!state_.Admit()) break;
      if (count_is_known)
        SetStrategy(Value::Number(index++),
                    Value::Number(static_cast<double>(matrix_->rows.size())));
      plan::Job job = InstanceFor(row);
      if (job.condition.is_false()) continue;
      const FedRow* fed = row.appended ? state_.knowledge.Identify(row.values) : nullptr;
      if (fed != nullptr) {
        job.SetCatalogKey(fed->key);
        Append(job.reasons, fed->reasons);
      }
      plan::Level& level = job.levels.back();
      level.ordinal = seen[{level.row_key, fed != nullptr ? fed->key.shard : 0}]++;
      if (fed != nullptr && fed->removed) {
        EvaluateAbsent(row, std::move(job), fed->reasons);
        continue;
      }
      if (state_.explain && fed == nullptr) ExplainRow(row, job.reasons);
      scope_.contexts.Set("matrix", fed != nullptr ? fed->values : row.values);
      Merge(
          IfItExists(row, EvaluateRow(workflow_, job_, row, std::move(job), scope_, state_, jobs)),
          merged);
    }
    for (const plan::Matrix::Excluded& excluded : matrix_->excluded) {
      EvaluateAbsent(excluded.row, InstanceFor(excluded.row),
                     {{absl::StrCat("left out by the exclude ", expr::Describe(excluded.by->entry)),
                       excluded.by->entry.origin()}});
    }
    return merged.value_or(JobResult());
  }

  // A job with steps runs even if every row is excluded, but the jobs of a call may all be skipped.
  JobResult IfItExists(const plan::MatrixRow& row, JobResult result) const {
    if (row.exists.is_true()) return result;
    if (job_.call) result.ran = result.ran & row.exists;
    result.failed = result.failed & row.exists;
    for (expr::Object::Member& output : result.outputs.members)
      output.value = expr::Choose(row.exists, output.value, Value::String(""));
    return result;
  }

  void ExplainRow(const plan::MatrixRow& row, std::vector<plan::Reason>& reasons) const {
    if (row.appended && !matrix_->axes.empty())
      reasons.push_back({"added by an include that matches no row", row.values.origin()});
    if (matrix_->all_excluded)
      reasons.push_back(
          {"every row is excluded, so the job runs once with no matrix", matrix_->source.origin()});
    if (!row.exists.known())
      reasons.push_back(
          {(row.appended ? "the include adds this row if " : "the excludes leave this row if ") +
               row.exists.ToString(),
           matrix_->source.origin()});
  }

  void EvaluateAbsent(const plan::MatrixRow& row, plan::Job job,
                      const std::vector<plan::Reason>& reasons) {
    plan::SharedJobs absent;
    ++state_.in_absent_rows;
    EvaluateRow(workflow_, job_, row, std::move(job), WithMatrix(row), state_, absent);
    --state_.in_absent_rows;
    for (const plan::Job& it : absent) state_.absent.emplace_back(it).reasons = reasons;
  }

  // Whichever row finishes last with a value sets an output, so one on which rows differ is
  // unknown.
  void Merge(JobResult row, std::optional<JobResult>& merged) const {
    if (!merged) {
      merged = std::move(row);
      return;
    }
    merged->ran = merged->ran | row.ran;
    merged->failed = merged->failed | row.failed;
    for (const auto& [name, value] : row.outputs.members) {
      const expr::Object::Member* earlier = FindByName(merged->outputs.members, name);
      if (earlier == nullptr || expr::Display(earlier->value).empty()) {
        merged->outputs.Set(name, value);
      } else if (!expr::Display(value).empty() &&
                 (value.is_unknown() || expr::Describe(earlier->value) != expr::Describe(value))) {
        const OutputSite site{workflow_, job_, instance_.levels.back().visit->job_ids};
        expr::InputDigests both = InputDigestsOrValue(site, name, earlier->value);
        for (const auto& [input, digest] : InputDigestsOrValue(site, name, value)) {
          if (size_t& sum = both[input]; sum != digest) sum += digest;
        }
        const expr::Sources sources = expr::SourcesOf(value);
        merged->outputs.Set(name, UnknownOutput(site, name, std::move(both),
                                                sources.empty() ? nullptr : sources[0]->step));
      }
    }
  }

  const workflow::Workflow& workflow_;
  const workflow::JobSpec& job_;
  plan::Job& instance_;
  expr::Scope& scope_;
  RunState& state_;
  Value strategy_;
  std::optional<Value> matrix_source_;
  std::shared_ptr<const plan::Matrix> matrix_;
};

}  // namespace

JobResult EvaluateRows(const workflow::Workflow& workflow, const workflow::JobSpec& job,
                       plan::Job&& instance, expr::Scope& scope, RunState& state,
                       plan::SharedJobs& jobs) {
  return RowsEvaluator(workflow, job, instance, scope, state).Evaluate(jobs);
}

}  // namespace muster::evaluate
