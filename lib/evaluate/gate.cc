#include "lib/evaluate/gate.h"

#include <cstddef>
#include <memory>
#include <optional>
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
#include "lib/evaluate/needs.h"
#include "lib/evaluate/outcome.h"
#include "lib/expr/condition.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/reason.h"
#include "lib/workflow/job_fields.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {
namespace {

using expr::Condition;
using expr::Value;
using workflow::JobSpec;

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

}  // namespace

Value Gatekeeper::ContextOf(std::span<const size_t> jobs, const Condition& viewer) const {
  expr::Object context;
  context.members.reserve(jobs.size());
  for (const size_t job : jobs) {
    const Ending& ending = *endings_[job];
    const bool surely_ran =
        !ending.ran.known() && state_.inquiry.InFull(viewer).Implies(ending.ran);
    context.members.emplace_back(workflow_.jobs[job].name,
                                 NeedsEntry(ending, surely_ran ? true : ending.ran));
  }
  return Value::Of(std::move(context));
}

Value Gatekeeper::NeedsOf(const JobSpec& job, const Condition& viewer) const {
  // Proving that a need ran takes a search, which a job that waits for many would repeat for each.
  constexpr size_t kMostProofs = 8;
  if (job.checks_status && job.needs.size() <= kMostProofs) return ContextOf(job.needs, viewer);
  return Value::Of(expr::Object{Mapped(job.needs, [&](size_t need) {
    const Ending& ending = *endings_[need];
    const bool surely_ran = !job.checks_status && !ending.ran.known();
    return expr::Object::Member(workflow_.jobs[need].name,
                                NeedsEntry(ending, surely_ran ? true : ending.ran));
  })});
}

Gated Gatekeeper::Weigh(const JobSpec& job) {
  Gated gated{caller_, scope_};
  auto& [instance, scope] = gated;
  scope.success =
      Condition::All(Mapped(job.needs, [&](size_t need) { return endings_[need]->all_succeeded; }));
  scope.failure =
      Condition::Any(Mapped(job.needs, [&](size_t need) { return endings_[need]->any_failed; }));
  const Condition gate = job.checks_status ? true : scope.success;
  Condition own = true;
  if (job.AsksHowNeedsEnded() && state_.inquiry.IsOpen()) {
    own = WeighFailures(job, scope, instance);
  } else if (job.condition && !gate.is_false()) {
    const Condition asked = caller_.condition & gate;
    scope.contexts.Set("needs", WithIndirectNeeds(job, NeedsOf(job, asked)));
    own = expr::Truth(state_.Evaluate(*job.condition, scope, asked));
  }
  if (state_.explain) Explain(job, gate, own, scope, instance.reasons);
  const Condition passes = (gate & own).Settled();
  instance.levels.push_back({.job_id = job.name, .location = job.location, .gate = passes});
  instance.condition = (caller_.condition & passes).Settled();
  const bool unreachable =
      state_.reachable != nullptr && !state_.reachable->contains(instance.JobIds());
  if (passes.is_false() || unreachable ||
      (!passes.known() && state_.inquiry.InFull(instance.condition).Settled().is_false())) {
    Skip(job, instance);
  } else {
    scope.contexts.Set("needs", NeedsOf(job, instance.condition));
  }
  return gated;
}

Ending Gatekeeper::Finish(const JobSpec& job, const Gated& gated, Ending rows) const {
  const Condition& passes = gated.instance.levels.back().gate;
  rows.ran = passes & rows.ran;
  rows.failed = passes & rows.failed;
  if (const std::optional<std::string> result = state_.knowledge.AssumedResult(job)) {
    rows.assumed_result = Value::String(*result);
    rows.ran = result == "success" || result == "failure";
    rows.failed = result == "failure";
  }
  const bool ran_only_after_success = !job.checks_status && !rows.assumed_result;
  rows.all_succeeded =
      (ran_only_after_success ? rows.ran : gated.scope.success & rows.ran) & !rows.failed;
  rows.any_failed = gated.scope.failure | rows.failed;
  return rows;
}

// An open scenario stands for runs that go wrong too. Only a job that asks can tell.
Condition Gatekeeper::WeighFailures(const JobSpec& job, expr::Scope scope, plan::Job& instance) {
  const Condition fails =
      expr::Truth(expr::NewUnknown({"failure()"}, expr::Unknown::Type::kBoolean));
  scope.success = scope.success & !fails;
  scope.failure = scope.failure | fails;
  expr::Object needs;
  for (const size_t need : job.needs) {
    const std::string& name = workflow_.jobs[need].name;
    Ending ending = *endings_[need];
    if (!ending.assumed_result && !ending.ran.is_false())
      ending.assumed_result =
          expr::NewUnknownText({absl::StrCat("needs.", name, ".result"), "--context {}=VALUE"});
    needs.members.push_back({name, NeedsEntry(ending, ending.ran)});
  }
  scope.contexts.Set("needs", WithIndirectNeeds(job, Value::Of(std::move(needs))));
  Condition own = expr::Truth(state_.Evaluate(*job.condition, scope, caller_.condition & fails));
  if (!own.Implies(!fails)) instance.unevaluated["running after a failure"] = "possible";
  return own;
}

// Whether an `if` sees an ancestor that it does not list is not known.
Value Gatekeeper::WithIndirectNeeds(const JobSpec& job, Value needs) const {
  if (job.indirect_needs.empty()) return needs;
  expr::Object all = needs.object();
  for (const size_t ancestor : job.indirect_needs) {
    const std::string& name = workflow_.jobs[ancestor].name;
    all.Set(name,
            expr::NewUnknownContext({.name = "needs." + name, .location = job.condition->location},
                                    expr::Unknown::Type::kAny));
  }
  return Value::Of(std::move(all));
}

void Gatekeeper::Explain(const JobSpec& job, const Condition& gate, const Condition& own,
                         const expr::Scope& scope, std::vector<plan::Reason>& reasons) const {
  for (const size_t need : gate.is_true() ? std::vector<size_t>() : job.needs) {
    const Ending& ending = *endings_[need];
    if (ending.all_succeeded.is_true() || ending.all_succeeded.known() != gate.known()) continue;
    std::string_view fate = gate.known() ? "follows a job that does not succeed" : "may not run";
    if (ending.ran.is_false()) fate = "is skipped";
    if (ending.failed.is_true()) fate = "fails";
    reasons.push_back(
        {absl::StrCat(job.name, " needs ", workflow_.jobs[need].name, ", which ", fate),
         workflow_.jobs[need].location});
  }
  if (!job.condition || gate.is_false()) return;
  const std::string reads =
      job.condition->expression == nullptr ? "" : DescribeReads(*job.condition->expression, scope);
  reasons.push_back(
      {absl::StrCat("the `if` of ", job.name, own.known() ? " is " : " comes down to ",
                    own.ToString(), own.known() ? reads : ""),
       job.condition->location});
  if (job.condition->expression == nullptr) return;
  job.condition->expression->Walk([&](const expr::Node& node) {
    for (const size_t need : job.needs) {
      for (const auto& [output, reason] : endings_[need]->reasons) {
        if (node.IsPath(absl::StrCat("needs.", workflow_.jobs[need].name, ".outputs.", output)) &&
            !Contains(reasons, reason.text, &plan::Reason::text))
          reasons.push_back(reason);
      }
    }
  });
}

}  // namespace muster::evaluate
