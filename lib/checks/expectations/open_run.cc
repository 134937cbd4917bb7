#include "lib/checks/expectations/open_run.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check_context.h"
#include "lib/checks/step_finder.h"
#include "lib/evaluate/contexts.h"
#include "lib/evaluate/job_scope.h"
#include "lib/evaluate/triggering.h"
#include "lib/expr/functions.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/glob/glob.h"
#include "lib/logic/variable.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using expr::Condition;
using expr::Value;
using Kind = logic::Test::Kind;

Value VariableOf(const Condition& atom) {
  return Value::Of(std::static_pointer_cast<const expr::Unknown>(atom.atom()->variable));
}

// Returns whether each name that `inner` matches also matches `outer`, as far as their texts tell.
bool IsWithin(const std::string& inner, const std::string& outer) {
  const absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(outer);
  const bool crosses_folders = absl::StrContains(inner, "**");
  return inner == outer || (glob.ok() && glob->Fits(inner) && !absl::StrContains(inner, '?') &&
                            (!crosses_folders || outer == glob->start() + "**"));
}

// Returns the test as a pattern, or an empty string.
std::string PatternOf(const logic::Test& test) {
  if (test.kind == Kind::kStartsWith) return test.written + "**";
  return test.kind == Kind::kMatches || test.kind == Kind::kEqualsText ? test.written : "";
}

}  // namespace

const expr::Source* SourceOf(const Condition& atom) {
  return VariableOf(atom).unknown().source.get();
}

OpenRun::OpenRun(const CheckContext& context, const plan::Plan& plan, const plan::Job& job,
                 StepFinder& finder)
    : plan_(plan), runs_(job.condition), facts_(context.RefOf(plan)) {
  const workflow::Workflow& root = *context.JobOf(job.levels[0])->workflow;
  const evaluate::Contexts given =
      evaluate::ScenarioContexts(plan.scenario, context.project.repository)
          .For(root, *root.On(plan.scenario.event));
  contexts_ = Value::Of(
      expr::Object{{{"github", given.github}, {"vars", given.vars}, {"inputs", given.inputs}}});
  // Plans leave cancelled runs out.
  if (const auto& condition = context.JobOf(job.levels.back())->job->condition;
      AsksForCancelledRun(condition)) {
    const std::optional<evaluate::JobScope> scope = finder.ScopeOf(plan, job);
    runs_ = plan.RunOf(job.workflow)->starts &
            (scope ? HoldsWithAnyStatus(condition, scope->scope()) : true);
    for (const plan::Level& caller : std::span(job.levels).first(job.levels.size() - 1))
      runs_ = runs_ & caller.run_if;
  }
  atoms_ = runs_.Atoms();
  AddFactsOfResults(job);
}

// An open plan lets an `if` see any result of a need, although a job that is skipped has only one.
void OpenRun::AddFactsOfResults(const plan::Job& job) {
  absl::flat_hash_set<std::string> seen;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows within the loop.
  for (size_t i = 0; i < atoms_.size(); ++i) {
    const Condition atom = atoms_[i];
    const expr::Source* source = SourceOf(atom);
    if (source == nullptr || !source->reader.empty() || !seen.insert(source->name).second) continue;
    std::vector<Condition> ran;
    Condition none_ran = !expr::Truth(VariableOf(atom));
    if (std::string_view ids = source->name; absl::ConsumePrefix(&ids, "needs.") &&
                                             absl::ConsumeSuffix(&ids, ".result") &&
                                             !absl::StrContains(ids, '.')) {
      none_ran = expr::Equals(VariableOf(atom), Value::String("skipped"));
      for (const plan::Job& it : plan_.jobs) {
        if (it.workflow == job.workflow &&
            absl::StrCat(it.JobIds(), "/").starts_with(absl::StrCat(ids, "/")))
          ran.push_back(it.condition);
      }
    } else if (source->name == "failure()") {
      ran = Mapped(plan::Graph(plan_).AncestorsOf(job), &plan::Job::condition);
    }
    if (ran.empty()) continue;
    facts_ = facts_ & (none_ran | Condition::Any(ran));
    Append(atoms_, Condition::Any(ran).Atoms());
  }
}

void OpenRun::Tie(const Condition& a, const Condition& b) {
  facts_ = facts_ & ((a & b) | (!a & !b));
}

Value OpenRun::At(std::string_view path) const { return evaluate::ValueAt(contexts_, path); }

// The payload's own booleans are never text, so the ways to test one agree.
Condition OpenRun::IsTrue(const Value& boolean) {
  Tie(expr::Truth(boolean), expr::Equals(boolean, Value::Boolean(true)));
  Tie(!expr::Truth(boolean), expr::Equals(boolean, Value::Boolean(false)));
  return expr::Truth(boolean);
}

Condition OpenRun::Equals(const std::string& path, const std::string& text) {
  Value value = At(path);
  if (path.starts_with("needs.")) {
    const auto atom = std::ranges::find_if(atoms_, [&](const Condition& it) {
      return SourceOf(it) != nullptr && EqualsFolded(SourceOf(it)->name, path);
    });
    value = atom == atoms_.end() ? expr::NewUnknown({path}) : VariableOf(*atom);
  }
  const bool is_boolean =
      value.is_boolean() || !expr::IsSurelyScalar(value) ||
      (value.is_unknown() && value.unknown().domain.type == expr::Unknown::Type::kBoolean);
  if (!is_boolean || !HasWord("true false", text)) return expr::Equals(value, Value::String(text));
  return text == "true" ? IsTrue(value) : !IsTrue(value);
}

Condition OpenRun::HasLabel(const std::string& label) {
  const Value labels = At(At("github.event.issue").is_null() ? "github.event.pull_request.labels"
                                                             : "github.event.issue.labels");
  Condition has = expr::Passes(expr::Index(expr::Wildcard(labels), Value::String("name")),
                               expr::TextTest(Kind::kContains, label));
  // The label that an event adds is among the labels.
  facts_ = facts_ & (has | !Equals("github.event.label.name", label) |
                     Equals("github.event.action", "unlabeled"));
  return has;
}

Condition OpenRun::IsFork() {
  const std::string& event = plan_.scenario.event;
  const bool follows = event == plan::kWorkflowRun;
  if (!follows && !Contains(plan::FindEvent(event)->payload_keys, "pull_request")) {
    return HasWord("check_run check_suite issue_comment status workflow_call", event)
               ? expr::Truth(
                     expr::NewUnknown({"it is about a fork"}, expr::Unknown::Type::kBoolean))
               : false;
  }
  const std::string head = follows ? "github.event.workflow_run.head_repository."
                                   : "github.event.pull_request.head.repo.";
  const Condition own = expr::Equals(At(head + "full_name"), At("github.repository"));
  Tie(own, !IsTrue(At(head + "fork")));
  const Value owner = At("github.repository_owner");
  Tie(own, expr::Equals(At(head + "owner.login"), owner));
  if (owner.is_string())
    Tie(own, expr::Passes(At(head + "full_name"),
                          expr::TextTest(Kind::kStartsWith, owner.string() + "/")));
  for (const char* id : {"github.repository_id", "github.event.repository.id",
                         "github.event.pull_request.base.repo.id"})
    Tie(own, expr::Equals(At(head + "id"), At(id)));
  return !own;
}

// The search cannot compare two patterns, so this relates the pattern to the job's own tests of the
// name. With a `prefix`, the name is that of github.ref.
Condition OpenRun::Fits(const Value& name, const std::string& pattern,
                        std::string_view prefix) const {
  const absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(pattern);
  if (!glob.ok()) return false;
  if (!name.is_unknown()) return name.is_string() && glob->Fits(name.string());
  if (glob->is_plain()) return expr::Equals(name, Value::String(glob->start()));
  Condition starts = expr::Passes(name, expr::TextTest(Kind::kStartsWith, glob->start()));
  if (pattern == glob->start() + "**") return starts;
  Condition necessary = starts & evaluate::Fits(name, *glob);
  Condition sufficient = false;
  for (const Condition& atom : atoms_) {
    std::string own = PatternOf(atom.atom()->test);
    const bool is_whole_ref = !prefix.empty() && own.starts_with(prefix) &&
                              expr::Same(VariableOf(atom), At("github.ref"));
    if (own.empty() || (!is_whole_ref && !expr::Same(VariableOf(atom), name))) continue;
    if (is_whole_ref) own.erase(0, prefix.size());
    const Condition holds = atom.positive() ? atom : !atom;
    if (IsWithin(own, pattern)) sufficient = sufficient | holds;
    if (IsWithin(pattern, own)) necessary = necessary & holds;
  }
  return necessary | sufficient;
}

Condition OpenRun::RefFits(const glob::Glob& pattern) const {
  for (const std::string_view prefix : {plan::kBranchPrefix, plan::kTagPrefix}) {
    if (!pattern.text().starts_with(prefix)) continue;
    const std::string name = pattern.text().substr(prefix.size());
    if (plan_.scenario.event == plan::kWorkflowRun)
      return Fits(At("github.event.workflow_run.head_branch"), name);
    return expr::Passes(At("github.ref"), expr::TextTest(Kind::kStartsWith, prefix)) &
           Fits(At("github.ref_name"), name, prefix);
  }
  return Fits(At("github.ref"), pattern.text());
}

Condition OpenRun::Is(const catalog::Situation& situation) {
  const plan::Scenario& wanted = situation.scenario;
  const plan::Scenario& own = plan_.scenario;
  if ((!wanted.event.empty() && wanted.event != own.event) ||
      (wanted.cron && wanted.cron != own.cron))
    return false;
  std::vector<Condition> all;
  if (situation.fork && !is_fork_) is_fork_ = IsFork();
  if (situation.fork) all.push_back(*situation.fork ? *is_fork_ : !*is_fork_);
  if (situation.ref) all.push_back(RefFits(*situation.ref));
  if (situation.base) {
    const Value queued = At("github.event.merge_group.base_ref");
    const bool is_queued = own.event == plan::kMergeGroup && queued.is_unknown();
    all.push_back(Fits(is_queued ? queued.unknown().operands.back() : At("github.base_ref"),
                       situation.base->text()));
  }
  if (wanted.activity_type) all.push_back(Equals("github.event.action", *wanted.activity_type));
  for (const std::string& label : wanted.labels) all.push_back(HasLabel(label));
  for (const auto& [name, text] : wanted.inputs) all.push_back(Equals("inputs." + name, text));
  // The plan of a `never` has its entry's context values, assumptions and changed files.
  for (const auto& [path, text] : wanted.context) {
    if (!Contains(own.context, std::pair(path, text))) all.push_back(Equals(path, text));
  }
  for (const plan::AssumedOutput& it : wanted.assumptions) {
    const auto is_it = [&](const auto& other) {
      return std::tie(it.job, it.name, it.value) == std::tie(other.job, other.name, other.value);
    };
    if (std::ranges::none_of(own.assumptions, is_it))
      all.push_back(Equals(absl::StrCat("needs.", it.job, ".outputs.", it.name), it.value));
  }
  if (wanted.changed_files != nullptr && wanted.changed_files != own.changed_files)
    all.push_back(
        expr::Truth(expr::NewUnknown({"just those files change"}, expr::Unknown::Type::kBoolean)));
  return Condition::All(all);
}

}  // namespace muster::checks
