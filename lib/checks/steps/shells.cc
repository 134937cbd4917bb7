// The check wrong-shell, which finds scripts that name the runner's files as another shell would.

#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/step_finder.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/describe.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/workflow/template.h"

namespace muster::checks {
namespace {

// Returns the step's shell, or an empty string if it is not known.
std::string ShellIn(const plan::Job& job, const WrittenJob& written, const ScopedStep& step) {
  if (const workflow::Template* given = ShellOf(written, *step.at->step))
    return expr::Display(evaluate::ValueIn(step.scope, *given));
  // What a step or a variable decides may keep the script to the systems that it suits.
  const bool may_be_guarded = !written.job->runs_on->is_constant() &&
                              expr::AnyIs(expr::SourcesOf(step.runs), {expr::Source::Kind::kOther});
  if (may_be_guarded || SystemOf(job).empty()) return "";
  return SystemOf(job) == "Windows" ? "pwsh" : "bash";
}

void Inspect(const plan::Job& job, const WrittenJob& written, const ScopedStep& step,
             FindingList& found) {
  const std::string shell = ShellIn(job, written, step);
  const bool in_powershell = shell.starts_with("pwsh") || shell.starts_with("powershell");
  const std::string& wrong =
      in_powershell ? step.at->facts->file_as_in_bash : step.at->facts->file_as_in_powershell;
  if (wrong.empty() || (!in_powershell && !HasWord("bash sh", shell))) return;
  const std::string name =
      absl::StrReplaceAll(wrong.substr(absl::AsciiStrToUpper(wrong).find("GITHUB_")), {{"}", ""}});
  // The other rows of a matrix need the syntax that is written.
  const workflow::Template* given = ShellOf(written, *step.at->step);
  const bool varies = !(given != nullptr ? *given : *written.job->runs_on).is_constant();
  const std::string other = in_powershell ? "bash" : "pwsh";
  const std::string right = (in_powershell ? "$env:" : "$") + name;
  const std::string advice = varies ? "Give the step `shell: " + other + "`" : "Write " + right;
  found.Warning(PlaceInScript(wrong, *step.at->step), written.About("variable", name),
                absl::StrCat("job ", Quote(job.name), " runs this script in ",
                             in_powershell ? "PowerShell" : "bash", ", where ", wrong,
                             " does not name the runner's file. ", advice));
  if (varies) found.OfferShell(*step.at->step, other);
  if (!varies) found.OfferWord(step.at->step->run->location, wrong, right, Fix::kNothing);
}

void CheckWrongShell(const CheckContext& context, FindingList& found) {
  StepFinder(context, [](const JobStep& it) {
    const std::optional<workflow::Template>& shell = it.step->options.shell;
    return !it.is_remote &&
           (!it.facts->file_as_in_powershell.empty() ||
            (!it.facts->file_as_in_bash.empty() && !(shell && shell->Raw() == "bash")));
  }).ForEach([&](const plan::Plan&, const plan::Job& job, const ScopedStep& step) {
    if (!found.Repeats(step.at->step->location.ToString()))
      Inspect(job, *context.JobOf(job.levels.back()), step, found);
  });
}

}  // namespace

const Check kWrongShell = {
    "wrong-shell", "A script names a file such as $GITHUB_OUTPUT in the syntax of another shell.",
    "The default shell on Windows is PowerShell, which needs $env:GITHUB_OUTPUT. Write that, or "
    "give "
    "the step `shell: bash`.",
    CheckWrongShell};

}  // namespace muster::checks
