// Checks of how a workflow reads its inputs: input-without-event and unread-input.

#include "lib/workflow/inputs.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/expressions/analysis.h"
#include "lib/checks/finding_list.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/describe.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/steps/facts.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using expr::Value;

// Returns the first ordinary plan in which a schedule, or else a push or a pull request, starts the
// workflow.
const plan::Plan* PlanWithoutInputs(const CheckContext& context,
                                    const workflow::Workflow& workflow) {
  for (const std::string_view event : {plan::kSchedule, plan::kPush, plan::kPullRequest}) {
    if (workflow.On(event) == nullptr) continue;
    for (const plan::Plan& plan : context.plans) {
      if (!plan.scenario.open && plan.scenario.event == event &&
          plan.RunOf(workflow.path) != nullptr)
        return &plan;
    }
  }
  return nullptr;
}

// Returns the input that is read if its default differs from an empty value, or else null.
const workflow::Input* InputWithDefault(const Read& read, const workflow::Workflow& workflow) {
  for (const workflow::Input* input : InputsAt(read.path, workflow)) {
    const Value fallback = input->fallback ? input->fallback->constant : Value();
    if (expr::IsTruthy(fallback) && expr::ToText(fallback) != "false") return input;
  }
  return nullptr;
}

// Returns whether the workflow already handles an empty value for this read.
bool IsGuarded(const Read& read, const WrittenJob& written) {
  // Given an empty ref, actions/checkout uses the event's ref.
  static const LazyRE2 kRef = {"(.*[-_])?(ref|branch|sha|commit)"};
  if (read.HasFallback() && read.within->key != "if") return true;
  if (read.within->key == "with" && RE2::FullMatch(read.path.back(), *kRef)) return true;
  if (HasWord("run with", read.within->key)) {
    const steps::StepFacts facts = steps::AnalyzeScript({.expression = read.within->root});
    if (!facts.is_understood || facts.handles_empty ||
        facts.variables_read.contains("GITHUB_EVENT_NAME"))
      return true;
  }
  return std::ranges::any_of(written.reads, [&](const Read& other) {
    const bool is_near =
        other.within == read.within ||
        (other.within->key == "if" && read.within->step && other.within->step == read.within->step);
    return is_near &&
           (other.Under({"github", "event_name"}) || other.Under({"github", "event", "schedule"}) ||
            (&other != &read && other.path == read.path &&
             read.within->root->kind != expr::Node::Kind::kText));
  });
}

// Returns whether the `if` that has the read passes with the input's default but not with an empty
// value. The reverse, as with a list of tests to skip, is intended.
bool RunsOnlyWithDefault(const Read& read, const workflow::Input& input, const plan::Plan& plan,
                         const WrittenJob& written, steps::Workspace& workspace) {
  const std::optional<size_t> step = read.within->step;

  const Value fallback = workflow::ConvertLeniently(input, input.fallback->constant);
  const auto runs = [&](const Value& value) {
    const auto inputs = [&](const Value& it) {
      return Value::Of(expr::Object{{{read.path.back(), it}}});
    };
    evaluate::JobScope job(*written.workflow, *written.job);
    job.Assume("github.event_name", Value::String(plan.scenario.event));
    job.Assume("github.event.inputs", inputs(expr::Stringify(value)));
    job.Assume("inputs", inputs(value));
    return !(step ? evaluate::StepRuns(written.job->steps[*step], job.AtStep(*step, workspace))
                  : job.Runs())
                .is_false();
  };
  return runs(fallback) && !runs(Value());
}

// An action, or a script that reads a variable, has its own default for an empty value.
bool IsUsedWithoutDefault(const Read& read) {
  const bool is_bare = read.parent == nullptr || read.parent->kind == expr::Node::Kind::kText ||
                       read.parent->kind == expr::Node::Kind::kCall;
  return is_bare && (read.within->step ? HasWord("run if", read.within->key)
                                       : HasWord("strategy runs-on with", read.within->key));
}

std::string Problem(const Read& read, const workflow::Input& input, std::string_view event,
                    const WrittenJob& written) {
  return absl::StrCat(
      "a ", event, " event has no inputs, so ", read.node->ToString(),
      " is empty on it instead of its default ", expr::Describe(input.fallback->constant),
      read.IsInJobIf() ? absl::StrCat(", and job ", Quote(written.job->name), " is skipped") : "");
}

std::string Fallback(const Read& read, const workflow::Input& input, std::string_view event) {
  const bool is_text = read.path[0] == "github";
  if (input.type == "boolean" && !is_text)
    return absl::StrCat("github.event_name == '", event, "'");
  return expr::Describe(is_text ? expr::Stringify(input.fallback->constant)
                                : input.fallback->constant);
}

void CheckJob(const WrittenJob& written, const plan::Plan& plan, steps::Workspace& workspace,
              FindingList& found) {
  const plan::Run& run = *plan.RunOf(written.workflow->path);
  const bool is_reached = Contains(run.visits, written.job->definition, &plan::Visit::definition);
  const bool is_nightly = plan.scenario.event == plan::kSchedule;

  for (const Read& read : written.reads) {
    const workflow::Input* input = InputWithDefault(read, *written.workflow);
    if (input == nullptr) continue;
    const bool in_job_if = read.IsInJobIf();
    if (in_job_if ? is_reached : !is_reached || !IsUsedWithoutDefault(read)) continue;
    if (IsGuarded(read, written)) continue;
    if (read.within->key == "if" && !RunsOnlyWithDefault(read, *input, plan, written, workspace))
      continue;
    const std::string meant =
        read.node->ToString() + " || " + Fallback(read, *input, plan.scenario.event);
    // On a push, a job that tests an input is often meant for dispatches alone.
    const bool may_be_intended =
        !is_nightly && (in_job_if ? !run.visits.empty() : read.within->key == "if");
    const char* advice = may_be_intended ? ". To run it on that event too, write `(" : ". Write `(";
    if (!found.Repeats(written.job->location.ToString() + input->name))
      found.Report(NoteIf(may_be_intended), read.node->location,
                   written.About("input", input->name),
                   absl::StrCat(Problem(read, *input, plan.scenario.event, written), advice, meant,
                                ")` in its place"));
    const bool is_alone = read.parent == nullptr || read.parent->kind == expr::Node::Kind::kText;
    found.Offer("Repeat the default",
                found.At(read.node->location).Replace(is_alone ? meant : "(" + meant + ")"),
                read.within->step ? Fix::kNothing : Fix::kAnything);
  }
}

void CheckInputWithoutEvent(const CheckContext& context, FindingList& found) {
  const workflow::Workflow* workflow = nullptr;
  const plan::Plan* plan = nullptr;
  steps::Workspace workspace = NewWorkspace(context.project);
  for (const WrittenJob& written : context.written) {
    if (std::exchange(workflow, written.workflow) != written.workflow)
      plan = workflow->inputs_read.empty() ? nullptr : PlanWithoutInputs(context, *workflow);
    if (plan != nullptr) CheckJob(written, *plan, workspace, found);
  }
}

// Called workflows can read a dispatch's inputs from the event.
bool Reads(const workflow::Workflow& workflow, const std::string& input, bool or_callees) {
  if (workflow.inputs_read.contains("*") ||
      workflow.inputs_read.contains(absl::AsciiStrToLower(input)))
    return true;
  return or_callees && std::ranges::any_of(workflow.jobs, [&](const workflow::JobSpec& job) {
           return job.call && (job.call->callee == nullptr ||
                               Reads(*job.call->callee, input, /*or_callees=*/false));
         });
}

// Returns whether a script or an action may take a dispatch's input from the event's payload.
bool MayReadFromPayload(const workflow::Workflow& workflow, const std::string& input,
                        steps::Workspace& workspace) {
  static const LazyRE2 kPayload = {R"((?i)payload|event_path|event\.inputs)"};
  static const LazyRE2 kAllInputs = {R"(payload\??\.inputs[^.?])"};
  return std::ranges::any_of(workflow.jobs, [&](const workflow::JobSpec& job) {
    return std::ranges::any_of(job.steps, [&](const workflow::Step& step) {
      const std::string& text = workspace.FilesReferencedBy(step, "", workflow).text;
      return RE2::PartialMatch(text, *kAllInputs) ||
             (RE2::PartialMatch(text, *kPayload) && absl::StrContains(text, "inputs") &&
              absl::StrContains(text, input));
    });
  });
}

void CheckRemoteCall(const workflow::Call& call, FindingList& found) {
  if (call.callee == nullptr || !call.callee->remote) return;
  for (const workflow::Binding& passed : call.with) {
    const workflow::Input* input =
        FindFolded(call.callee->On(plan::kWorkflowCall)->inputs, passed.name);
    if (input->required || Reads(*call.callee, passed.name, /*or_callees=*/false)) continue;
    found.Note(passed.location, {{"workflow", BaseName(call.path)}, {"input", passed.name}},
               absl::StrCat(BaseName(call.path), " never reads input ", Quote(passed.name),
                            ". Remove it from `with`"));
    // A copy at another commit may not show all that the workflow reads.
    found.Offer("Remove it from `with`", found.At().Remove(), Fix::kSettings, call.read_at_its_ref);
  }
}

// Other repositories may pass it, unless an underscore marks the workflow as this one's own.
bool IsSpare(const workflow::Input& input, const CheckContext& context) {
  return BaseName(input.location.file->path()).starts_with('_') &&
         std::ranges::none_of(context.written, [&](const WrittenJob& it) {
           return it.job->call && it.job->call->path == input.location.path() &&
                  FindFolded(it.job->call->with, input.name) != nullptr;
         });
}

void CheckUnreadInput(const CheckContext& context, FindingList& found) {
  steps::Workspace workspace = NewWorkspace(context.project);
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      for (const workflow::Input& input : trigger.inputs) {
        const bool is_dispatch = trigger.name == plan::kWorkflowDispatch;
        if (Reads(*workflow, input.name, /*or_callees=*/is_dispatch) ||
            (is_dispatch && MayReadFromPayload(*workflow, input.name, workspace)))
          continue;
        found.Note(
            input.location, {{"trigger", trigger.name}, {"input", input.name}},
            absl::StrCat(trigger.name, " input ", Quote(input.name),
                         " is never read. Use it, or remove it here and wherever it is passed"));
        if (!is_dispatch && IsSpare(input, context))
          found.Offer("Remove it", found.At().Remove(), Fix::kSettings);
      }
    }
    for (const workflow::JobSpec& job : workflow->jobs) {
      if (job.call) CheckRemoteCall(*job.call, found);
    }
  }
}

}  // namespace

const Check kInputWithoutEvent = {
    "input-without-event", "An input's default does not apply, because the event has no inputs.",
    "Defaults apply only to workflow_dispatch and workflow_call. Repeat the default after `||`, or "
    "test github.event_name.",
    CheckInputWithoutEvent};

const Check kUnreadInput = {
    "unread-input", "No expression reads an input.",
    "Remove the input, or look for a misspelling where it was meant to be read.", CheckUnreadInput};

}  // namespace muster::checks
