// Checks of gates, the jobs that sum up the results of other jobs: leaky-gate and unawaited-job.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/describe.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/required/reported_checks.h"
#include "lib/steps/actions.h"
#include "lib/steps/facts.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using workflow::Step;

// Trying each failure on each gate is cubic at worst. No real workflow comes near this limit.
constexpr int64_t kMostWork = 5'000'000;

struct Gate {
  const WrittenJob* written = nullptr;
  bool required = false;
};

// What a gate does when a job before it fails.
enum class GateVerdict { kSkipped, kPasses, kMayFail };

bool ReadsResults(std::span<const std::string> path) {
  return !path.empty() && path[0] == "needs" && (path.size() < 3 || path[2] == "result");
}

// Returns whether the job's steps test the results of its needs in order to fail.
bool TestsItsNeeds(const WrittenJob& gate, steps::Workspace& workspace) {
  const std::vector<Step>& all = gate.job->steps;
  const auto tests = [&](const Read& it) {
    return ReadsResults(it.path) && it.within->step &&
           workspace.FactsOf(all[*it.within->step]).asserts;
  };
  const auto prepares_work = [](const Step& it) {
    return Contains(std::array{steps::Role::kDownload, steps::Role::kSetup},
                    steps::RoleOf(it.uses));
  };
  return std::ranges::any_of(gate.reads, tests) && std::ranges::none_of(all, prepares_work);
}

// The results that one step of a gate looks at. What it only prints does not count.
class ResultTests {
 public:
  ResultTests(const Step& step, const WrittenJob& gate, const steps::StepFacts& facts)
      : step_(step), gate_(gate), facts_(facts) {
    if (step.condition) Add(step.condition->expression.get());
    in_condition_ = !needs_.empty();
    if (!facts.is_understood) Add(step.run->expression.get());
    for (const steps::Word& word : facts.tested) {
      absl::StrAppend(&words_, word.text, "\n");
      Add(word);
    }
    for (const auto* passed_on : {&facts.outputs, &facts.exports}) {
      for (const steps::Assignment& it : *passed_on) Add(it.value);
    }
    if (facts.runs_programs) AddVariable("*");
  }

  bool empty() const { return needs_.empty(); }

  // Returns whether the step can fail the job, or write something that makes a later step fail.
  bool CanFail() const {
    return (facts_.can_fail && (!step_.continues_on_error || !step_.id.empty())) ||
           !facts_.outputs.empty() || !facts_.exports.empty() || !facts_.files_written.empty();
  }

  // Returns whether the step, if it runs, reacts to a need that did not succeed.
  bool Notices(const expr::Object& needs) const {
    return in_condition_ ||
           std::ranges::any_of(needs.members, [&](const expr::Object::Member& need) {
             const std::string name = absl::AsciiStrToLower(need.name);
             const std::string result = expr::Display(*need.value.Find("result"));
             return result != "success" && (needs_.contains("*") || needs_.contains(name)) &&
                    (result != "skipped" || RejectsSkip(name));
           });
  }

 private:
  void Add(const steps::Word& word) {
    for (const auto& [variable, expression] : word.holes) {
      Add(expression);
      if (!variable.empty()) AddVariable(variable);
    }
  }

  void Add(const expr::Node* node) {
    if (node == nullptr) return;
    const std::vector<std::string> path = node->Path();
    if (ReadsResults(path)) needs_.insert(path.size() > 1 ? path[1] : "*");
    if (!path.empty() && path[0] == "env") AddVariable(path.size() > 1 ? path[1] : "*");
    if (node->literal.is_string()) absl::StrAppend(&words_, node->literal.string(), "\n");
    for (const expr::Node& operand : path.empty() ? node->operands : std::span<const expr::Node>())
      Add(&operand);
  }

  // "*" stands for all.
  void AddVariable(std::string_view name) {
    if (!variables_.emplace(name).second) return;
    for (const auto* env : {&step_.env, &gate_.job->env, &gate_.workflow->env}) {
      for (const workflow::Binding& it : *env) {
        if (name != "*" && !EqualsFolded(it.name, name)) continue;
        Add(it.value.expression.get());
        if (it.value.is_constant()) absl::StrAppend(&words_, it.value.Raw(), "\n");
      }
    }
  }

  // A script is assumed to reject a skipped need, unless it clearly tests only for 'failure'.
  bool RejectsSkip(const std::string& need) const {
    if (facts_.role == steps::Role::kAllGreen) {
      const workflow::Binding* allowed = FindFolded(step_.with, "allowed-skips");
      if (allowed == nullptr) return true;
      const std::string list = absl::StrReplaceAll(absl::AsciiStrToLower(allowed->value.Raw()),
                                                   {{",", " "}, {"\n", " "}, {"\"", " "}});
      return !HasWord(list, need) && list != "${{ tojson(needs) }}";
    }
    return !facts_.is_understood || !absl::StrContains(words_, "failure") ||
           absl::StrContains(words_, "success") || absl::StrContains(words_, "skipped");
  }

  const Step& step_;
  const WrittenJob& gate_;
  const steps::StepFacts& facts_;
  absl::flat_hash_set<std::string> needs_;  // In lower case, or "*" for all.
  absl::flat_hash_set<std::string> variables_;
  std::string words_;  // The text that the step may compare a result with.
  bool in_condition_ = false;
};

// `failing` is a position in the workflow's jobs, and `tests` has an entry for each step.
GateVerdict VerdictIfFails(const WrittenJob& gate, std::span<const ResultTests> tests,
                           size_t failing, steps::Workspace& workspace) {
  if (!gate.job->checks_status) return GateVerdict::kSkipped;
  evaluate::JobScope job(*gate.workflow, *gate.job);
  job.AssumeResult(failing, "failure");
  if (job.Runs().is_false()) return GateVerdict::kSkipped;
  if (gate.job->call) return GateVerdict::kMayFail;
  // A gate whose `if` tests the results need not test them again in a step.
  const bool has_looked = evaluate::JobScope(*gate.workflow, *gate.job).Runs().is_false() ||
                          std::ranges::any_of(gate.reads, [](const Read& it) {
                            return ReadsResults(it.path) && it.IsInJobIf();
                          });
  const bool steps_look =
      has_looked ? !std::ranges::all_of(tests, &ResultTests::empty)
                 : std::ranges::any_of(gate.reads, [](const Read& it) {
                     return ReadsResults(it.path) && (it.within->step || it.within->key == "env");
                   });
  for (size_t i = 0; i < tests.size(); ++i) {
    if (!tests[i].CanFail()) continue;
    if (!steps_look ||
        (tests[i].Notices(job.scope().contexts.Find("needs")->object()) &&
         !evaluate::StepRuns(gate.job->steps[i], job.AtStep(i, workspace)).is_false()))
      return GateVerdict::kMayFail;
  }
  return GateVerdict::kPasses;
}

// Returns the jobs that report a required check on a pull request, or call one that does.
absl::flat_hash_set<const WrittenJob*> RequiredJobs(const CheckContext& context) {
  absl::flat_hash_set<const WrittenJob*> jobs;
  for (const catalog::RequiredCheck& check :
       context.reported ? context.required_checks : std::vector<catalog::RequiredCheck>()) {
    for (const plan::Job* job :
         context.reported->Find(check.name, required::MergeStage::kPullRequest).jobs) {
      for (const plan::Level& level : job->levels)
        jobs.insert(context.written.Of(level.visit.get()));
    }
  }
  return jobs;
}

void Report(const Gate& gate, GateVerdict verdict, std::span<const std::string> missed,
            FindingList& found) {
  const workflow::JobSpec& job = *gate.written->job;
  const std::string subject =
      absl::StrCat(gate.required ? "the required job " : "the gate ", Quote(job.name));
  const std::string fails = absl::StrCat(missed.size() > 1 ? "one of " : "",
                                         Enumerate(Mapped(missed, Quote), 5), " fails");
  if (verdict == GateVerdict::kSkipped) {
    found.Warning(
        job.definition->condition_location, gate.written->About("fault", "skipped"),
        absl::StrCat(
            subject, " is skipped if ", fails,
            ", and a skipped check counts as passed. Give it `if: always()`, and a step that fails "
            "unless each job in its `needs` succeeded or was meant to be skipped"));
    return;
  }
  std::vector<std::string> indirect;
  for (const std::string& name : missed) {
    if (!Contains(job.definition->needs, name)) indirect.push_back(Quote(name));
  }
  const bool all_direct = indirect.empty();
  // A gate that is not required may wait for a job and ignore its result on purpose.
  found.Report(
      all_direct && !gate.required ? Severity::kNote : Severity::kWarning,
      job.definition->needs_location, gate.written->About("fault", "passes"),
      absl::StrCat(subject, " passes even if ", fails,
                   all_direct
                       ? ". Add a step that fails unless each job in its `needs` succeeded"
                       : absl::StrCat(", because the jobs in between are then only skipped. Add ",
                                      Enumerate(indirect, 5), " to its `needs` and test ",
                                      indirect.size() > 1 ? "their results" : "its result")));
}

void CheckWorkflow(const workflow::Workflow& workflow, std::span<const Gate> gates,
                   steps::Workspace& workspace, FindingList& found) {
  const auto size = std::ssize(workflow.jobs);
  if (std::ssize(gates) * size * size > kMostWork) return;
  // A failure blocks the merge if any required job fails for it.
  absl::flat_hash_set<size_t> blocking;
  std::vector<std::map<GateVerdict, std::vector<size_t>>> verdicts(gates.size());
  for (size_t i = 0; i < gates.size(); ++i) {
    const WrittenJob& gate = *gates[i].written;
    const auto tests = Mapped(gate.job->steps, [&](const Step& it) {
      return ResultTests(it, gate, workspace.FactsOf(it));
    });
    for (const size_t failing : workflow.AncestorsOf(*gate.job)) {
      if (!workflow.jobs[failing].continues_on_error)
        verdicts[i][VerdictIfFails(gate, tests, failing, workspace)].push_back(failing);
    }
    if (!gates[i].required) continue;
    blocking.insert(gate.job - workflow.jobs.data());
    blocking.insert(verdicts[i][GateVerdict::kMayFail].begin(),
                    verdicts[i][GateVerdict::kMayFail].end());
  }
  for (size_t i = 0; i < gates.size(); ++i) {
    for (const GateVerdict verdict : {GateVerdict::kSkipped, GateVerdict::kPasses}) {
      std::vector<size_t>& missed = verdicts[i][verdict];
      std::erase_if(missed, [&](size_t job) { return blocking.contains(job); });
      if (!missed.empty())
        Report(gates[i], verdict,
               Mapped(missed, [&](size_t job) { return workflow.jobs[job].name; }), found);
    }
  }
}

void CheckLeakyGate(const CheckContext& context, FindingList& found) {
  const absl::flat_hash_set<const WrittenJob*> required = RequiredJobs(context);
  steps::Workspace workspace(*context.project.files, *context.project.sources,
                             /*traces=*/false);
  Groups<const workflow::Workflow*, Gate> gates;
  for (const WrittenJob& written : context.written) {
    const bool checks_changes = std::ranges::any_of(written.workflow->triggers, [](const auto& it) {
      return plan::IsPullRequest(it.name) || HasWord("merge_group workflow_call push", it.name);
    });
    if (required.contains(&written) || (checks_changes && TestsItsNeeds(written, workspace)))
      gates[written.workflow].push_back({&written, required.contains(&written)});
  }
  for (const auto& [workflow, own] : gates) CheckWorkflow(*workflow, own, workspace, found);
}

void CheckUnawaitedJob(const CheckContext& context, FindingList& found) {
  if (!context.reported) return;
  using Key =
      std::pair<std::string_view, std::string_view>;  // A workflow, and one of its own jobs.
  std::set<Key> awaited;
  std::map<std::string_view, const plan::Job*> gates;
  for (const catalog::RequiredCheck& check : context.required_checks) {
    for (const auto& [key, job] : context.reported->AwaitedBy(check.name)) {
      awaited.emplace(job->workflow, job->levels[0].job_id);
      if (job->name == check.name && !job->levels[0].needs().empty())
        gates.try_emplace(job->workflow, job);
    }
  }
  for (const auto& [key, job] : context.reported->AllJobs()) {
    const auto gate = gates.find(job->workflow);
    const WrittenJob* written = context.written.Of(job->levels[0].visit.get());
    if (gate == gates.end() || written == nullptr || written->job->continues_on_error ||
        written->job->checks_status ||
        !awaited.emplace(job->workflow, job->levels[0].job_id).second)
      continue;
    const std::string& gate_id = gate->second->levels[0].job_id;
    const bool follows_gate = Contains(written->workflow->AncestorsOf(*written->job), gate_id,
                                       [&](size_t it) { return written->workflow->jobs[it].name; });
    if (follows_gate) continue;
    found.Note(
        job->source(), {{"job", written->job->name}},
        absl::StrCat("no required check waits for job ", Quote(written->job->name),
                     ", so a pull request can merge even if it fails. Add it to the `needs` of ",
                     Quote(gate_id)));
  }
}

}  // namespace

const Check kLeakyGate = {
    "leaky-gate",
    "A required job, or a gate that sums up other jobs, passes even if a job before it fails.",
    "A skipped check counts as passed. Give a gate `if: always()`, list every job in its `needs`, "
    "and fail it when one of them failed or was cancelled.",
    CheckLeakyGate};

const Check kUnawaitedJob = {
    "unawaited-job",
    "A job is not required, and the required gate of its workflow does not need it.",
    "Add the job to the gate's `needs`, or require it too.", CheckUnawaitedJob};

}  // namespace muster::checks
