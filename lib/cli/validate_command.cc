#include "lib/cli/validate_command.h"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/load.h"
#include "lib/checks/baseline.h"
#include "lib/checks/debts.h"
#include "lib/checks/findings.h"
#include "lib/checks/inspection.h"
#include "lib/checks/symptoms.h"
#include "lib/cli/command.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/cli/required_flags.h"
#include "lib/cli/scenario_flags.h"
#include "lib/cli/validate_manual.h"
#include "lib/host/file_io.h"
#include "lib/host/named_files.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "lib/render/validate_debts.h"
#include "lib/render/validate_report.h"
#include "lib/render/validate_sarif.h"

namespace muster::cli {
namespace {

class ValidateCommand final : public Command {
 public:
  std::string name() const override { return "validate"; }

  std::string summary() const override {
    return "Finds mistakes in workflows and in the catalog, by expanding every scenario.";
  }

  void Declare(Flags& flags) override {
    flags.List("files", "FILE", files_,
               "Report only on these; the whole repository is still checked");
    flags.Text("--explain", "CHECK", explain_, "Print the manual's entry for this check instead");
    flags.Choice("--format", {"text", "markdown", "json", "sarif", "github"}, format_,
                 "Default: text; github writes annotations");
    flags.Switch("--strict", strict_, "Exit 1 on warnings too");
    flags.Input("--baseline", "FILE", baseline_, "Leave out the findings that this file lists");
    flags.Text("--write-baseline", "FILE", new_baseline_, "Write today's findings to this file");
    flags.Switch("--list-excludes", list_excludes_, "List every exclude and disabled job instead");
    flags.Date("--today", today_, "For expiry dates; default: today in UTC");
    required_.Declare(flags);
    scenario_.DeclareSettings(flags);
    project_.Declare(flags);
    flags.Examples(
        {"muster-validate", "muster-validate --write-baseline .github/muster-baseline.json",
         "muster-validate --strict --baseline .github/muster-baseline.json --format github"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    if (explain_) {
      ASSIGN_OR_RETURN(const std::string entry, ManualEntry(*explain_));
      console.Print(entry);
      return Outcome::kFine;
    }
    if (!files_.empty() && (new_baseline_ || list_excludes_))
      return absl::InvalidArgumentError("--write-baseline and --list-excludes take no files");
    ASSIGN_OR_RETURN(const Snapshot snapshot, project_.input().Open());
    for (std::string& file : files_) {
      ASSIGN_OR_RETURN(file, ChangedPath(snapshot, file));
      RETURN_IF_ERROR(Prefixed(file, snapshot.files->KindOf(file).status()));
    }
    Diagnostics catalog_problems;
    ASSIGN_OR_RETURN(const auto catalog, catalog::LoadCatalog(snapshot, catalog_problems));
    ASSIGN_OR_RETURN(planner::Project loaded, project_.Load(snapshot, catalog, /*recover=*/true));
    const planner::Project& project = KeepUntilExit(std::move(loaded));
    RETURN_IF_ERROR(project_.CheckWorkflowNames(std::array{&project}));
    if (project.library.roots().empty() && project.catalog->matrices.empty() &&
        !catalog_problems.has_errors()) {
      console.Say(
          absl::StrCat("there are no workflows in ", kWorkflowFolder, " of ", snapshot.name));
    }

    Console::Report(project.substitutions);
    checks::Request request{project, catalog_problems};
    request.today = today_.value_or(Today());
    request.narrowed = project_.narrowed();
    ASSIGN_OR_RETURN(request.required_checks, required_.Checks(*project.catalog));
    RETURN_IF_ERROR(scenario_.Refine(request.settings));
    RETURN_IF_ERROR(planner::CheckSettings(std::array{&project}, request.settings));
    ASSIGN_OR_RETURN(std::unique_ptr<checks::Inspection> made,
                     checks::Inspection::Of(std::move(request)));
    checks::Inspection& inspection = *KeepUntilExit(std::move(made));
    return list_excludes_ ? ListExcludes(inspection, console) : Validate(inspection, console);
  }

 private:
  absl::StatusOr<Outcome> Validate(checks::Inspection& inspection, Console& console) const {
    checks::Findings findings = checks::RunChecks(inspection);
    if (new_baseline_) {
      if (inspection.narrowed)
        return absl::InvalidArgumentError("a baseline is for all workflows; leave out --workflow");
      RETURN_IF_ERROR(Prefixed("--write-baseline", CheckIsNoInput(*new_baseline_)));
      RETURN_IF_ERROR(ReplaceFile(*new_baseline_, checks::WriteBaseline(findings.open)));
      console.Say(absl::StrCat("wrote ", Count(std::ssize(findings.open), "finding"), " to ",
                               *new_baseline_));
      return Outcome::kFine;
    }
    if (baseline_) {
      ASSIGN_OR_RETURN(const auto file, ReadSource(*baseline_));
      RETURN_IF_ERROR(checks::ApplyBaseline(*file, findings));
      if (!inspection.is_whole()) findings.left_baseline = 0;
    }

    std::erase_if(findings.open, [&](const checks::Finding& it) {
      return !files_.empty() && !Contains(files_, it.location.path());
    });
    checks::FoldRepeats(findings.open);
    if (format_ == "json") {
      console.Print(render::FindingsJson(findings));
    } else if (format_ == "sarif") {
      console.Print(render::FindingsSarif(findings));
    } else if (format_ == "markdown") {
      console.Print(render::FindingsDocument(findings), format_);
    } else {
      console.Print(format_ == "github" ? render::FindingsAnnotations(findings)
                                        : render::FindingsText(findings));
    }
    const bool fails = findings.CountOf(Severity::kError) > 0 ||
                       (strict_ && findings.CountOf(Severity::kWarning) > 0);
    return fails ? Outcome::kProblems : Outcome::kFine;
  }

  absl::StatusOr<Outcome> ListExcludes(const checks::Inspection& inspection,
                                       Console& console) const {
    if (format_ == "sarif" || format_ == "github")
      return absl::InvalidArgumentError("--list-excludes writes text, markdown or json");
    // The list lacks whatever is in a file that does not load.
    Diagnostics errors = inspection.catalog_problems;
    const Diagnostics problems = inspection.project.library.Problems();
    for (const Diagnostic& problem : problems.all()) {
      if (problem.severity == Severity::kError) errors.Add(problem);
    }
    Console::Report(errors);
    const std::vector<checks::Debt> debts = checks::ListDebts(inspection);
    if (format_ == "json") {
      console.Print(render::DebtsJson(debts));
    } else {
      console.Print(render::DebtsDocument(debts), format_);
    }
    return errors.has_errors() ? Outcome::kProblems : Outcome::kFine;
  }

  ProjectFlags project_;
  ScenarioFlags scenario_;
  RequiredFlags required_;
  std::vector<std::string> files_;
  std::optional<std::string> explain_;
  std::optional<std::string> format_;
  std::optional<std::string> baseline_;
  std::optional<std::string> new_baseline_;
  std::optional<absl::CivilDay> today_;
  bool strict_ = false;
  bool list_excludes_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeValidateCommand() { return std::make_unique<ValidateCommand>(); }

}  // namespace muster::cli
