// The check wrong-shell, which finds scripts that name the runner's files as another shell would.

#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/source.h"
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

// Returns whether it reported the step.
bool Inspect(const plan::Job& job, const WrittenJob& written, const ScopedStep& step,
             FindingList& found) {
  const std::string shell = ShellIn(job, written, step);
  const bool in_powershell = shell.starts_with("pwsh") || shell.starts_with("powershell");
  const std::string& wrong =
      in_powershell ? step.at->facts->file_as_in_bash : step.at->facts->file_as_in_powershell;
  if (wrong.empty() || (!in_powershell && !HasWord("bash sh", shell))) return false;
  const std::string name =
      absl::StrReplaceAll(wrong.substr(absl::AsciiStrToUpper(wrong).find("GITHUB_")), {{"}", ""}});
  // The other rows of a matrix need the syntax that is written.
  const workflow::Template* given = ShellOf(written, *step.at->step);
  const bool varies = !(given != nullptr ? *given : *written.job->runs_on).is_constant();
  const std::string advice =
      varies ? absl::StrCat("Give the step `shell: ", in_powershell ? "bash" : "pwsh", "`")
             : absl::StrCat("Write $", in_powershell ? "env:" : "", name);
  found.Warning(PlaceInScript(wrong, *step.at->step), written.About("variable", name),
                absl::StrCat("job ", Quote(job.name), " runs this script in ",
                             in_powershell ? "PowerShell" : "bash", ", where ", wrong,
                             " does not name the runner's file. ", advice));
  return true;
}

void CheckWrongShell(const CheckContext& context, FindingList& found) {
  absl::flat_hash_set<Location> reported;
  StepFinder(context, [](const JobStep& it) {
    const std::optional<workflow::Template>& shell = it.step->options.shell;
    return !it.is_remote &&
           (!it.facts->file_as_in_powershell.empty() ||
            (!it.facts->file_as_in_bash.empty() && !(shell && shell->Raw() == "bash")));
  }).ForEach([&](const plan::Plan&, const plan::Job& job, const ScopedStep& step) {
    const Location& at = step.at->step->location;
    if (!reported.contains(at) && Inspect(job, *context.JobOf(job.levels.back()), step, found))
      reported.insert(at);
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
