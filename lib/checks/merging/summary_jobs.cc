// Checks of gates, the jobs that sum up the results of other jobs: leaky-gate and unawaited-job.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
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
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/scenario.h"
#include "lib/required/reported_checks.h"
#include "lib/steps/actions.h"
#include "lib/steps/facts.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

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

// Returns whether the job does more than test results: it runs a program in another step.
bool DoesOtherWork(const WrittenJob& job) {
  return std::ranges::any_of(job.steps, [&](const JobStep& step) {
    const auto tests = [&](const Read& it) {
      return ReadsResults(it.path) && it.within->step == step.position;
    };
    return step.facts->runs_programs && !step.facts->asserts &&
           std::ranges::none_of(job.reads, tests) && step.facts->role != steps::Role::kCheckout &&
           step.facts->role != steps::Role::kMonitor;
  });
}

// Returns whether the job tests the results of its needs in order to fail.
bool TestsItsNeeds(const WrittenJob& gate) {
  const bool only_tests = !DoesOtherWork(gate);
  const auto asserts = [&](std::optional<size_t> position) {
    return std::ranges::any_of(gate.steps, [&](const JobStep& it) {
      return it.facts->asserts && position.value_or(it.position) == it.position;
    });
  };
  const auto tests = [&](const Read& it) {
    return ReadsResults(it.path) && (it.within->step || only_tests) && asserts(it.within->step);
  };
  const auto prepares_work = [](const JobStep& it) {
    return it.facts->role == steps::Role::kDownload || it.facts->role == steps::Role::kSetup;
  };
  // A job that runs only after a failure, and does nothing but fail, is a gate too.
  const bool only_fails = only_tests && gate.job->AsksHowNeedsEnded() && asserts({}) &&
                          evaluate::JobScope(*gate.workflow, *gate.job).Runs().is_false();
  return (only_tests || gate.job->checks_status) &&
         std::ranges::none_of(gate.steps, prepares_work) &&
         (only_fails || std::ranges::any_of(gate.reads, tests));
}

// The results that one step of a gate looks at. What it only prints does not count.
class ResultTests {
 public:
  ResultTests(const Step& step, const WrittenJob& gate, const steps::StepFacts& facts)
      : step_(step), gate_(gate), facts_(facts) {
    if (step.condition) Add(step.condition->expression.get());
    in_condition_ = !needs_.empty();
    if (!facts.is_understood) Add(step.run->expression.get());
    if (!facts.is_understood) words_ += step.run->Raw();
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

  // Returns whether the step, if it runs, reacts to a need that did not succeed. In `usual`, all
  // do.
  bool Notices(const expr::Scope& scope, const expr::Scope& usual) const {
    const auto differs = [&](const expr::Node* node) {
      const expr::Value value = expr::Evaluate(*node, scope).value_or(expr::NewUnknown({}));
      return !value.IsFullyKnown() ||
             !expr::Same(value, expr::Evaluate(*node, usual).value_or(expr::Value()));
    };
    const auto is_rejected = [&](const expr::Object::Member& need) {
      const std::string name = absl::AsciiStrToLower(need.name);
      return (needs_.contains("*") || needs_.contains(name)) &&
             Rejects(name, expr::Display(*need.value.Find("result")));
    };
    return in_condition_ ||
           (std::ranges::any_of(scope.contexts.Find("needs")->object().members, is_rejected) &&
            std::ranges::any_of(expressions_, differs));
  }

 private:
  void Add(const steps::Word& word) {
    for (const auto& [variable, expression] : word.holes) {
      Add(expression);
      if (!variable.empty()) AddVariable(variable);
    }
  }

  void Add(const expr::Node* root) {
    if (root != nullptr && AddReads(*root)) expressions_.push_back(root);
  }

  // Returns whether the expression itself reads a result.
  bool AddReads(const expr::Node& node) {
    const std::vector<std::string> path = node.Path();
    bool reads = ReadsResults(path);
    if (reads) needs_.insert(path.size() > 1 ? path[1] : "*");
    if (!path.empty() && path[0] == "env") AddVariable(path.size() > 1 ? path[1] : "*");
    if (node.literal.is_string()) absl::StrAppend(&words_, node.literal.string(), "\n");
    for (const expr::Node& operand : path.empty() ? node.operands : std::span<const expr::Node>())
      reads |= AddReads(operand);
    return reads;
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

  // A script is assumed to reject any result but success, unless it names the results that it
  // rejects.
  bool Rejects(const std::string& need, const std::string& result) const {
    static const LazyRE2 kSuccess = {R"(\bsuccess\b)"};
    static const LazyRE2 kQuotedFailure = {R"(["']failure["'])"};
    if (!HasWord("skipped cancelled", result)) return result != "success";
    if (facts_.role == steps::Role::kAllGreen) {
      const workflow::Binding* allowed = FindFolded(step_.with, "allowed-skips");
      if (allowed == nullptr || result != "skipped") return true;
      const std::string list = absl::StrReplaceAll(absl::AsciiStrToLower(allowed->value.Raw()),
                                                   {{",", " "}, {"\n", " "}, {"\"", " "}});
      return !HasWord(list, need) && list != "${{ tojson(needs) }}";
    }
    const bool names_failure = facts_.is_understood ? absl::StrContains(words_, "failure")
                                                    : RE2::PartialMatch(words_, *kQuotedFailure);
    return !names_failure || RE2::PartialMatch(words_, *kSuccess) ||
           absl::StrContains(words_, result == "skipped" ? "skip" : "cancel");
  }

  const Step& step_;
  const WrittenJob& gate_;
  const steps::StepFacts& facts_;
  absl::flat_hash_set<std::string> needs_;  // In lower case, or "*" for all.
  absl::flat_hash_set<std::string> variables_;
  std::vector<const expr::Node*> expressions_;  // Those that read results.
  std::string words_;                           // The text that the step may compare a result with.
  bool in_condition_ = false;
};

// `failing` is a position in the workflow's jobs, and `tests` has an entry for each step.
GateVerdict VerdictIfFails(const WrittenJob& gate, std::span<const ResultTests> tests,
                           size_t failing, std::string_view result, steps::Workspace& workspace) {
  if (!gate.job->checks_status) return GateVerdict::kSkipped;
  evaluate::JobScope job(*gate.workflow, *gate.job);
  evaluate::JobScope usual = job;
  job.AssumeResult(failing, result);
  usual.AssumeResult(gate.job - gate.workflow->jobs.data(), "success");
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
        (tests[i].Notices(job.scope(), usual.scope()) &&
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

std::string AdviceIfSkipped(const WrittenJob& gate, const std::string& missed) {
  // With always(), such a job would do its work on what a failed job has left.
  if (DoesOtherWork(gate)) return absl::StrCat("Require the checks of ", missed, " too");
  std::string_view condition = "Write `if: always()`";
  if (gate.job->condition && !gate.job->checks_status)
    condition = "Put `always() &&` before its condition";
  return absl::StrCat(
      condition,
      ", and make it fail unless each job in its `needs` succeeded or was meant to be skipped");
}

// Offers to add jobs to a gate's needs, and a step that tests all needs unless that is enough.
void OfferTest(const WrittenJob& gate, const std::vector<std::string>& more, FindingList& found) {
  if (!more.empty()) found.OfferNeeds(*gate.job, more);
  if (!more.empty() && Contains(gate.reads, std::vector<std::string>{"needs"}, &Read::path)) return;
  const char* test = "contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')";
  const expr::Object step{
      {{"if", expr::Value::String(test)}, {"run", expr::Value::String("exit 1")}}};
  const expr::Value steps =
      yaml::Entry("steps", expr::Value::Of(expr::Array{{expr::Value::Of(step)}}));
  if (!gate.job->call)
    found.Offer("Add a step that fails", found.At(gate.job->location).Merge(steps), Fix::kNothing);
}

// Returns whether it gave a warning.
bool Report(const Gate& gate, GateVerdict verdict, bool is_cancelled,
            std::span<const size_t> missed, FindingList& found) {
  const workflow::JobSpec* job = gate.written->job;
  const auto names = [&](std::span<const size_t> jobs) {
    return Enumerate(
        Mapped(jobs, [&](size_t it) { return Quote(gate.written->workflow->jobs[it].name); }), 5);
  };
  std::vector<size_t> indirect;
  std::ranges::copy_if(missed, std::back_inserter(indirect),
                       [&](size_t it) { return !Contains(gate.written->job->needs, it); });
  absl::flat_hash_set<size_t> further;
  for (const size_t need : job->needs) {
    for (const size_t it : gate.written->workflow->AncestorsOf(gate.written->workflow->jobs[need]))
      further.insert(it);
  }
  const auto skips_others = [&](size_t it) { return further.contains(it); };
  const bool is_skipped = verdict == GateVerdict::kSkipped;
  const std::string fail =
      indirect.empty() ? "Make it fail"
                       : absl::StrCat("Add ", names(indirect), " to its `needs`, and make it fail");
  std::string fault = "passes";
  std::string rest = absl::StrCat(" fails",
                                  std::ranges::all_of(missed, skips_others)
                                      ? ", because the jobs in between are then only skipped. "
                                      : ". ",
                                  fail, " if any job in its `needs` failed or was cancelled");
  if (is_cancelled) {
    fault = "cancelled";
    rest = absl::StrCat(" is cancelled or times out. ", fail,
                        " if `contains(needs.*.result, 'cancelled')` too");
  } else if (is_skipped) {
    fault = "skipped";
    rest = " fails, and a skipped check counts as passed. " +
           AdviceIfSkipped(*gate.written, names(missed));
  }
  // A gate that is not required may wait for a job and ignore its result on purpose.
  const bool may_be_meant =
      fault == "passes" && !gate.required && std::ranges::none_of(missed, skips_others);
  found.Report(NoteIf(may_be_meant),
               is_skipped ? job->definition->condition_location : job->definition->needs_location,
               gate.written->About("fault", fault),
               absl::StrCat(gate.required ? "the required job " : "the gate ", Quote(job->name),
                            fault == "skipped" ? " is skipped if " : " passes even if ",
                            missed.size() > 1 ? "one of " : "", names(missed), rest));
  const auto id = [&](size_t it) { return gate.written->workflow->jobs[it].name; };
  if (!is_skipped && !may_be_meant) OfferTest(*gate.written, Mapped(indirect, id), found);
  if (is_skipped && !job->checks_status && !DoesOtherWork(*gate.written))
    found.OfferCondition(*job, "always()");
  return !may_be_meant;
}

// For each gate, the jobs before it whose ending with `result` blocks no merge, by what it then
// does.
using Leaks = std::vector<std::map<GateVerdict, std::vector<size_t>>>;

Leaks FindLeaks(const workflow::Workflow& workflow, std::span<const Gate> gates,
                std::string_view result, steps::Workspace& workspace) {
  // A failure blocks the merge if any required job fails for it.
  absl::flat_hash_set<size_t> blocking;
  Leaks leaks(gates.size());
  for (size_t i = 0; i < gates.size(); ++i) {
    const WrittenJob& gate = *gates[i].written;
    const auto tests = Mapped(gate.job->steps, [&](const Step& it) {
      return ResultTests(it, gate, workspace.FactsOf(it));
    });
    for (const size_t failing : workflow.AncestorsOf(*gate.job)) {
      if (!workflow.jobs[failing].continues_on_error)
        leaks[i][VerdictIfFails(gate, tests, failing, result, workspace)].push_back(failing);
    }
    const std::vector<size_t> noticed = std::exchange(leaks[i][GateVerdict::kMayFail], {});
    if (!gates[i].required) continue;
    blocking.insert(gate.job - workflow.jobs.data());
    blocking.insert(noticed.begin(), noticed.end());
  }
  for (auto& of_gate : leaks) {
    for (auto& [verdict, missed] : of_gate)
      std::erase_if(missed, [&](size_t job) { return blocking.contains(job); });
    std::erase_if(of_gate, [](const auto& it) { return it.second.empty(); });
  }
  return leaks;
}

void CheckWorkflow(const workflow::Workflow& workflow, std::span<const Gate> gates,
                   steps::Workspace& workspace, FindingList& found) {
  const auto size = std::ssize(workflow.jobs);
  if (std::ssize(gates) * size * size > kMostWork) return;
  const Leaks failures = FindLeaks(workflow, gates, "failure", workspace);
  Leaks cancellations = FindLeaks(workflow, gates, "cancelled", workspace);
  for (size_t i = 0; i < gates.size(); ++i) {
    bool has_warned = false;
    std::vector<size_t> told;
    for (const auto& [verdict, missed] : failures[i]) {
      has_warned |= Report(gates[i], verdict, /*is_cancelled=*/false, missed, found);
      Append(told, missed);
    }
    // The advice of a warning covers cancelled jobs too.
    for (auto& [verdict, missed] : cancellations[i]) {
      std::erase_if(missed, [&](size_t job) { return Contains(told, job); });
      if (!has_warned && !missed.empty())
        has_warned = Report(gates[i], verdict, /*is_cancelled=*/true, missed, found);
    }
  }
}

void CheckLeakyGate(const CheckContext& context, FindingList& found) {
  const absl::flat_hash_set<const WrittenJob*> required = RequiredJobs(context);
  steps::Workspace workspace = NewWorkspace(context.project);
  Groups<const workflow::Workflow*, Gate> gates;
  for (const WrittenJob& written : context.written) {
    const bool checks_changes = std::ranges::any_of(written.workflow->triggers, [](const auto& it) {
      return plan::IsPullRequest(it.name) || HasWord("merge_group workflow_call push", it.name);
    });
    if (required.contains(&written) || (checks_changes && TestsItsNeeds(written)))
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
                     Quote(gate_id), ", and test its result there"));
    const WrittenJob& last = *context.JobOf(gate->second->levels[0]);
    if (last.job->checks_status) OfferTest(last, {written->job->name}, found);
  }
}

}  // namespace

const Check kLeakyGate = {
    "leaky-gate",
    "A required job, or a gate that sums up other jobs, passes even if a job before it fails or is "
    "cancelled.",
    "A skipped check counts as passed. Give a gate `if: always()`, list every job in its `needs`, "
    "and fail it when one of them failed or was cancelled.",
    CheckLeakyGate};

const Check kUnawaitedJob = {
    "unawaited-job",
    "A job is not required, and the required gate of its workflow does not need it.",
    "Add the job to the gate's `needs` and test its result there, or require it too.",
    CheckUnawaitedJob};

}  // namespace muster::checks
