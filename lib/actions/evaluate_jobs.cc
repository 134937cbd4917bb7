#include "lib/actions/evaluate_jobs.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/actions/evaluate_rows.h"
#include "lib/actions/memo.h"
#include "lib/actions/needs.h"
#include "lib/actions/run_state.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/condition.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/plan/reason.h"

namespace muster::actions {
namespace {

using expr::Condition;
using expr::Value;

// "a is 'x' and b is 2", for the known values that a condition reads.
std::string DescribeReads(const expr::Node& condition, const expr::Scope& scope) {
  std::vector<std::string> facts;
  absl::flat_hash_set<const expr::Node*> parts_of_paths;
  condition.Walk([&](const expr::Node& node) {
    if (node.Path().size() < 2) return;
    parts_of_paths.insert(&node.operands.front());
    if (parts_of_paths.contains(&node)) return;
    const Value value = expr::Evaluate(node, scope).value_or(Value());
    if (value.IsFullyKnown())
      AppendUnique(facts,
                   absl::StrCat(node.ToString(), " is ", Ellipsize(expr::Describe(value), 60)));
  });
  return facts.empty() ? "" : absl::StrCat(", as ", Enumerate(facts));
}

class JobsEvaluator {
 public:
  JobsEvaluator(const Workflow& workflow, const plan::Job& caller, const Value& inputs,
                RunState& state)
      : workflow_(workflow),
        caller_(caller),
        inputs_(inputs),
        state_(state),
        memo_(caller.levels.empty() ? state.setting().memo : nullptr),
        endings_(workflow.jobs.size()),
        entries_(workflow.jobs.size()) {}

  WorkflowEnding Evaluate(plan::SharedJobs& jobs) {
    if (workflow_.concurrency)
      state_.EnterLock(workflow_.concurrency, state_.NewScope(inputs_), caller_.condition,
                       caller_.JobIds());
    std::vector<plan::SharedJobs> by_definition(workflow_.jobs.size());
    for (const size_t index : workflow_.order) {
      if (state_.Admit(workflow_.jobs[index].location))
        endings_[index] = EvaluateJob(workflow_.jobs[index], by_definition[index]);
    }
    for (plan::SharedJobs& some : by_definition) std::ranges::move(some, std::back_inserter(jobs));
    if (caller_.levels.empty()) return {};

    WorkflowEnding ending{Condition::Any(Mapped(endings_, &Ending::ran)).Settled(),
                          Condition::Any(Mapped(endings_, &Ending::failed))};
    if (!workflow_.On(plan::kWorkflowCall)->outputs.empty())
      ending.jobs = ContextOf(std::views::iota(size_t{0}, endings_.size()), caller_.condition);
    return ending;
  }

 private:
  // The `needs` or `jobs` context, as a job sees it that runs when `viewer` holds.
  Value ContextOf(const auto& positions, const Condition& viewer) {
    expr::Object context;
    context.members.reserve(std::size(positions));
    for (const size_t job : positions) {
      // Who looks matters only where a job may or may not have run.
      if (entries_[job].is_null() || !endings_[job].ran.known())
        entries_[job] = NeedsEntry(endings_[job], viewer);
      context.members.emplace_back(workflow_.jobs[job].name, entries_[job]);
    }
    return Value::Of(std::move(context));
  }

  void SetNeeds(const Job& job, const Condition& viewer, expr::Scope& scope) {
    scope.contexts.Set("needs", ContextOf(job.needs, viewer));
  }

  Ending EvaluateJob(const Job& job, plan::SharedJobs& jobs) {
    expr::Scope scope = state_.NewScope(inputs_);
    scope.success = Condition::All(
        Mapped(job.needs, [&](size_t need) { return endings_[need].all_succeeded; }));
    scope.failure =
        Condition::Any(Mapped(job.needs, [&](size_t need) { return endings_[need].any_failed; }));
    plan::Job instance = caller_;
    instance.levels.push_back({.job_id = job.name, .location = job.location});

    const Condition gate = job.checks_status ? true : scope.success;
    const Condition gated = caller_.condition & gate;
    Condition own = true;
    if (state_.setting().scenario().open && job.AsksHowNeedsEnded()) {
      own = WeighFailures(job, scope, instance);
    } else if (job.condition && !gate.is_false()) {
      SetNeeds(job, gated, scope);
      own = memo_ != nullptr ? memo_->Gate(job, scope, gated, state_)
                             : expr::Truth(state_.Evaluate(*job.condition, scope, gated));
    }
    if (state_.setting().explain) Explain(job, gate, own, scope, instance.reasons);
    const Condition reached = (gate & own).Settled();
    instance.condition = (reached.is_true() ? caller_.condition : gated & own).Settled();

    Ending ending;
    if (instance.condition.is_false()) {
      state_.run().visits.push_back({&workflow_, &job, instance.JobIds(), false});
      jobs.emplace_back(Skipped(job, std::move(instance)));
    } else {
      SetNeeds(job, instance.condition, scope);
      ending = memo_ != nullptr && instance.unevaluated.empty()
                   ? memo_->Rows(workflow_, job, instance, scope, state_, jobs)
                   : EvaluateRows(workflow_, job, instance, scope, state_, jobs);
      ending.ran = reached & ending.ran;
      ending.failed = reached & ending.failed;
    }
    AssumeResult(job, ending);
    ending.all_succeeded = scope.success & ending.ran & !ending.failed;
    ending.any_failed = scope.failure | ending.failed;
    return ending;
  }

  // An open scenario stands for runs that go wrong too. Only a job that asks can tell.
  Condition WeighFailures(const Job& job, expr::Scope scope, plan::Job& instance) {
    const Condition fails =
        expr::Truth(expr::NewUnknown({"failure()"}, expr::Unknown::Type::kBoolean));
    scope.success = scope.success & !fails;
    scope.failure = scope.failure | fails;
    expr::Object needs;
    for (const size_t need : job.needs) {
      const std::string& name = workflow_.jobs[need].name;
      Ending ending = endings_[need];
      if (!ending.assumed_result && !ending.ran.is_false())
        ending.assumed_result =
            expr::NewUnknownText({absl::StrCat("needs.", name, ".result"), "--context {}=VALUE"});
      needs.members.push_back({name, NeedsEntry(ending, caller_.condition)});
    }
    scope.contexts.Set("needs", Value::Of(std::move(needs)));
    Condition own = expr::Truth(state_.Evaluate(*job.condition, scope, caller_.condition & fails));
    if (!own.Implies(!fails)) instance.unevaluated["running after a failure"] = "possible";
    return own;
  }

  void AssumeResult(const Job& job, Ending& ending) const {
    for (const auto& [path, result] : state_.setting().scenario().context) {
      if (!EqualsFolded(path, absl::StrCat("needs.", job.name, ".result"))) continue;
      ending.assumed_result = Value::String(result);
      ending.ran = result == "success" || result == "failure";
      ending.failed = result == "failure";
    }
  }

  static plan::Job Skipped(const Job& job, plan::Job instance) {
    instance.status = plan::Status::kSkipped;
    instance.name += job.display_name ? job.display_name->Raw() : job.name;
    instance.other_name.clear();
    return instance;
  }

  void Explain(const Job& job, const Condition& gate, const Condition& own,
               const expr::Scope& scope, std::vector<plan::Reason>& reasons) const {
    for (const size_t need : gate.is_true() ? std::vector<size_t>() : job.needs) {
      const Ending& ending = endings_[need];
      if (ending.all_succeeded.is_true() || ending.all_succeeded.known() != gate.known()) continue;
      std::string_view fate = gate.known() ? "follows a job that does not succeed" : "may not run";
      if (ending.ran.is_false()) fate = "is skipped";
      if (ending.failed.is_true()) fate = "fails";
      reasons.push_back(
          {absl::StrCat(job.name, " needs ", workflow_.jobs[need].name, ", which ", fate),
           workflow_.jobs[need].location});
    }
    if (!job.condition || gate.is_false()) return;
    const std::string reads = job.condition->expression == nullptr
                                  ? ""
                                  : DescribeReads(*job.condition->expression, scope);
    reasons.push_back(
        {absl::StrCat("the `if` of ", job.name, own.known() ? " is " : " comes down to ",
                      own.ToString(), own.known() ? reads : ""),
         job.condition->location});
  }

  const Workflow& workflow_;
  const plan::Job& caller_;
  const Value& inputs_;
  RunState& state_;
  Memo* memo_;
  std::vector<Ending> endings_;
  std::vector<Value> entries_;  // The last NeedsEntry of each ending.
};

}  // namespace

WorkflowEnding EvaluateJobs(const Workflow& workflow, const plan::Job& caller, const Value& inputs,
                            RunState& state, plan::SharedJobs& jobs) {
  return JobsEvaluator(workflow, caller, inputs, state).Evaluate(jobs);
}

}  // namespace muster::actions
