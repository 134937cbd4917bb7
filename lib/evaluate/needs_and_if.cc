#include "lib/evaluate/needs_and_if.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/evaluate/outcome.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/workflow/job_fields.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {
namespace {

using expr::Condition;
using expr::Value;
using workflow::JobSpec;

// github, inputs, vars, needs, strategy and matrix.
constexpr size_t kMostContexts = 6;

// Returns ", as a is 'x' and b is 2", for the known values that a condition reads.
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

// Adds what decided those outputs of a need that the condition reads.
void ExplainOutputs(const expr::Node& condition, const std::string& need,
                    const JobResult& job_result, std::vector<plan::Reason>& reasons) {
  condition.Walk([&](const expr::Node& node) {
    for (const auto& [output, reason] : job_result.reasons) {
      if (node.IsPath(absl::StrCat("needs.", need, ".outputs.", output)) &&
          !Contains(reasons, reason.text, &plan::Reason::text))
        reasons.push_back(reason);
    }
  });
}

// Returns whether a job's `if` reads the result of this need.
bool Reads(const JobSpec& job, const std::string& need) {
  bool reads = false;
  if (job.condition && job.condition->expression != nullptr) {
    job.condition->expression->Walk([&](const expr::Node& node) {
      reads |= node.IsPath(absl::StrCat("needs.", need, ".result"));
    });
  }
  return reads;
}

void Skip(const JobSpec& job, plan::Job& instance) {
  instance.levels.back().visit = std::make_shared<plan::Visit>(job.definition);
  instance.status = plan::Status::kSkipped;
  instance.condition = false;
  const expr::Node* computed = job.display_name ? job.display_name->expression.get() : nullptr;
  const std::string written = job.display_name ? job.display_name->Raw() : job.name;
  if (computed != nullptr) {
    instance.name += computed->ToString();
  } else {
    instance.name += job.call ? written : workflow::CutName(written);
  }
  instance.other_name.clear();
}

// Returns the condition that both hold. It skips the search if the second adds nothing.
Condition Narrowed(const Condition& decided, const Condition& also) {
  return also.is_true() ? decided : (also & decided).Decided();
}

// `calls` are the ids of the jobs that call this one's workflow.
Value EntryWithAnyResult(const std::string& calls, const std::string& name, JobResult job_result) {
  if (!job_result.assumed_result && !job_result.ran.is_false())
    job_result.assumed_result = expr::NewUnknownOneOf(
        {.name = absl::StrCat("needs.", calls, calls.empty() ? "" : "/", name, ".result"),
         .hint = absl::StrCat("--context needs.", name, ".result=VALUE"),
         .kind = expr::Source::Kind::kNeeds},
        std::array<std::string, 4>{"success", "failure", "cancelled", "skipped"});
  return NeedsEntry(job_result, job_result.ran);
}

// Returns the needs that no other need has among its own, since a job's result covers its needs.
std::vector<size_t> NearestNeeds(const workflow::Workflow& workflow, const JobSpec& job) {
  if (job.needs.size() < 2) return job.needs;
  absl::flat_hash_set<size_t> covered;
  for (const size_t need : std::views::reverse(job.needs)) {
    const std::vector<size_t>& further = workflow.jobs[need].needs;
    if (!covered.contains(need)) covered.insert(further.begin(), further.end());
  }
  std::vector<size_t> nearest = job.needs;
  std::erase_if(nearest, [&](size_t need) { return covered.contains(need); });
  return nearest;
}

}  // namespace

Value NeedsAndIfEvaluator::ContextOf(std::span<const size_t> jobs, const Condition& viewer) const {
  expr::Object context;
  context.members.reserve(jobs.size());
  for (const size_t job : jobs) {
    const JobResult& job_result = *job_results_[job];
    const bool surely_ran =
        !job_result.ran.known() && state_.tracker.InFull(viewer).Implies(job_result.ran);
    context.members.emplace_back(workflow_.jobs[job].name,
                                 NeedsEntry(job_result, surely_ran ? true : job_result.ran));
  }
  return Value::Of(std::move(context));
}

Value NeedsAndIfEvaluator::NeedsOf(const JobSpec& job, const Condition& viewer) {
  // Proving that a need ran takes a search, which a job that waits for many would repeat for each.
  constexpr size_t kMostProofs = 8;
  if (job.checks_status && job.needs.size() <= kMostProofs) return ContextOf(job.needs, viewer);
  expr::Object context;
  context.members.reserve(job.needs.size());
  for (const size_t need : job.needs) {
    const JobResult& job_result = *job_results_[need];
    const bool surely_ran = !job.checks_status && !job_result.ran.known();
    std::optional<Value>& plain = entries_[need].plain;
    if (!surely_ran && !plain) plain = NeedsEntry(job_result, job_result.ran);
    context.members.emplace_back(workflow_.jobs[need].name,
                                 surely_ran ? NeedsEntry(job_result, true) : *plain);
  }
  return Value::Of(std::move(context));
}

PreparedJob NeedsAndIfEvaluator::Prepare(const JobSpec& job) {
  PreparedJob prepared;
  auto& [instance, scope, passes] = prepared;
  instance.levels.reserve(caller_.levels.size() + 1);
  instance = caller_;
  scope.contexts.members.reserve(kMostContexts);
  scope = scope_;
  const std::vector<size_t> nearest = NearestNeeds(workflow_, job);
  scope.success = Condition::All(
      Mapped(nearest, [&](size_t need) { return job_results_[need]->all_succeeded; }));
  scope.failure =
      Condition::Any(Mapped(nearest, [&](size_t need) { return job_results_[need]->any_failed; }));
  const Condition needs_allow = job.checks_status ? true : scope.success;
  Condition own = true;
  if (job.AsksHowNeedsEnded() && state_.tracker.IsOpen()) {
    own = EvaluateWithFailures(job, scope, instance);
  } else if (job.condition && !needs_allow.is_false()) {
    const Condition asked = caller_.condition & needs_allow;
    scope.contexts.Set("needs", WithIndirectNeeds(job, NeedsOf(job, asked)));
    own = expr::Truth(state_.Evaluate(*job.condition, scope, asked));
  }
  if (state_.explain) Explain(job, needs_allow, own, scope, instance.reasons);
  if (state_.explain && (needs_allow & own).is_false())
    ExplainSkippedNeed(job, needs_allow.is_false(), instance.reasons);
  passes = (needs_allow & own).Decided();
  instance.levels.push_back({.job_id = job.name,
                             .location = job.location,
                             .run_if = passes,
                             .skipped_by_ancestor = SkippedByAncestor(job, scope)});
  instance.condition = Narrowed(passes, caller_.condition);

  if (passes.is_false() ||
      (!passes.known() && Narrowed(instance.condition, state_.tracker.InFull(true)).is_false())) {
    Skip(job, instance);
  } else {
    scope.contexts.Set("needs", NeedsOf(job, instance.condition));
  }
  return prepared;
}

JobResult NeedsAndIfEvaluator::Finish(const JobSpec& job, const PreparedJob& prepared,
                                      JobResult rows) const {
  rows.ran = prepared.passes & rows.ran;
  rows.failed = prepared.passes & rows.failed;
  if (const std::optional<std::string> result = state_.knowledge.AssumedResult(job)) {
    rows.assumed_result = Value::String(*result);
    rows.ran = result == "success" || result == "failure";
    rows.failed = result == "failure";
  }
  const bool ran_only_after_success = !job.checks_status && !rows.assumed_result;
  rows.all_succeeded =
      (ran_only_after_success ? rows.ran : prepared.scope.success & rows.ran) & !rows.failed;
  rows.any_failed = prepared.scope.failure | rows.failed;
  return rows;
}

// An open scenario also stands for runs in which jobs fail. Only an `if` that asks can see that.
Condition NeedsAndIfEvaluator::EvaluateWithFailures(const JobSpec& job, expr::Scope scope,
                                                    plan::Job& instance) {
  const Condition fails =
      expr::Truth(expr::NewUnknown({"failure()"}, expr::Unknown::Type::kBoolean));
  scope.success = scope.success & !fails;
  scope.failure = scope.failure | fails;
  expr::Object needs;
  for (const size_t need : job.needs) {
    const std::string& name = workflow_.jobs[need].name;
    std::optional<Value>& entry = entries_[need].with_any_result;
    if (!entry) entry = EntryWithAnyResult(caller_.JobIds(), name, *job_results_[need]);
    needs.members.emplace_back(name, *entry);
  }
  scope.contexts.Set("needs", WithIndirectNeeds(job, Value::Of(std::move(needs))));
  Condition own = expr::Truth(state_.Evaluate(*job.condition, scope, caller_.condition & fails));
  if (!own.Implies(!fails))
    instance.unevaluated[std::string(plan::kAfterFailurePart)] = Value::String("possible");
  scope.cancelled = true;
  scope.success = scope.failure = false;
  if (!expr::Truth(state_.Evaluate(*job.condition, scope, caller_.condition & fails))
           .Decided()
           .is_false())
    instance.unevaluated[std::string(plan::kAfterCancellingPart)] = Value::String("possible");
  return own;
}

Condition NeedsAndIfEvaluator::SkippedByAncestor(const JobSpec& job, const expr::Scope& own) {
  const auto outlives_skips = [&](size_t need) { return workflow_.jobs[need].AsksHowNeedsEnded(); };
  if (job.checks_status || own.success.is_true() || std::ranges::none_of(job.needs, outlives_skips))
    return false;
  Condition lost =
      !own.success & !own.failure & caller_.condition &
      Condition::All(Mapped(job.needs, [&](size_t need) { return job_results_[need]->ran; }));
  if (lost.is_false() || !job.condition) return lost.Decided();
  expr::Scope scope = own;
  scope.contexts.Set("needs", WithIndirectNeeds(job, NeedsOf(job, lost)));
  Location ignored;
  return (lost & expr::Truth(workflow::Evaluate(*job.condition, scope, ignored).value_or(Value())))
      .Decided();
}

// It is not known whether GitHub shows an `if` the ancestors that `needs` does not list.
Value NeedsAndIfEvaluator::WithIndirectNeeds(const JobSpec& job, Value needs) const {
  if (job.indirect_needs.empty()) return needs;
  expr::Object all = needs.object();
  for (const size_t ancestor : job.indirect_needs) {
    const JobSpec& other = workflow_.jobs[ancestor];
    const auto unknown = [&](std::string_view part) {
      return expr::Source{.name = absl::StrCat("needs.", other.name, ".", part),
                          .hint = "--context {}=VALUE",
                          .location = job.condition->location,
                          .kind = expr::Source::Kind::kNeeds,
                          .reader = absl::StrCat(caller_.JobIds(), "/", job.name)};
    };
    const Condition is_seen =
        expr::Truth(expr::NewUnknown({.name = absl::StrCat("sees(needs.", other.name, ")"),
                                      .hint = absl::StrCat("an entry ", Quote(other.name),
                                                           " in the `needs` of ", Quote(job.name)),
                                      .location = job.condition->location},
                                     expr::Unknown::Type::kBoolean));
    expr::Object outputs = state_.knowledge.GivenOutputs(workflow_, other);
    for (expr::Object::Member& output : outputs.members)
      output.value = expr::Choose(is_seen, output.value, Value());
    outputs.rest = expr::NewUnknownContext(unknown("outputs"), expr::Unknown::Type::kScalar);
    const std::optional<std::string> given = state_.knowledge.AssumedResult(other);
    const Value result = given ? expr::Choose(is_seen, Value::String(*given), Value())
                               : expr::NewUnknown(unknown("result"), expr::Unknown::Type::kScalar);
    all.Set(
        other.name,
        Value::Of(expr::Object{{{"result", result}, {"outputs", Value::Of(std::move(outputs))}}}));
  }
  return Value::Of(std::move(all));
}

void NeedsAndIfEvaluator::Explain(const JobSpec& job, const Condition& needs_allow,
                                  const Condition& own, const expr::Scope& scope,
                                  std::vector<plan::Reason>& reasons) const {
  for (const size_t need : needs_allow.is_true() ? std::vector<size_t>() : job.needs) {
    const JobResult& job_result = *job_results_[need];
    if (job_result.all_succeeded.is_true() ||
        job_result.all_succeeded.known() != needs_allow.known())
      continue;
    std::string_view fate =
        job_result.ran.is_true() ? "follows a job that may not succeed" : "may not run";
    if (needs_allow.known()) fate = "follows a job that does not succeed";
    if (job_result.ran.is_false()) fate = "is skipped";
    if (job_result.failed.is_true()) fate = "fails";
    reasons.push_back(
        {absl::StrCat(job.name, " needs ", workflow_.jobs[need].name, ", which ", fate),
         workflow_.jobs[need].location});
  }
  if (!job.condition || needs_allow.is_false()) return;
  const std::string reads =
      job.condition->expression == nullptr ? "" : DescribeReads(*job.condition->expression, scope);
  reasons.push_back(
      {absl::StrCat("the `if` of ", job.name, own.known() ? " is " : " simplifies to ",
                    own.ToString(), own.known() ? reads : ""),
       job.condition->location});
  if (job.condition->expression == nullptr) return;
  for (const size_t need : job.needs)
    ExplainOutputs(*job.condition->expression, workflow_.jobs[need].name, *job_results_[need],
                   reasons);
}

// Follows the first need that is skipped, if that is a reason why this job is.
void NeedsAndIfEvaluator::ExplainSkippedNeed(const JobSpec& job, bool needs_decide,
                                             std::vector<plan::Reason>& reasons) const {
  constexpr size_t kMostReasons = 5;
  for (const size_t need : job.needs) {
    const std::span<const plan::Reason> all = job_results_[need]->why_skipped;
    if (all.empty() || (!needs_decide && !Reads(job, workflow_.jobs[need].name))) continue;
    for (const plan::Reason& reason : all.last(std::min(all.size(), kMostReasons))) {
      if (!Contains(reasons, reason.text, &plan::Reason::text)) reasons.push_back(reason);
    }
    return;
  }
}

}  // namespace muster::evaluate
