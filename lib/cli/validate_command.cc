// The command line of `muster validate`.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/api/fix_tool.h"
#include "lib/api/validate_tool.h"
#include "lib/base/diagnostics.h"
#include "lib/base/patch.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/checks/baseline.h"
#include "lib/checks/findings.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/cli/manual.h"
#include "lib/cli/project_flags.h"
#include "lib/host/file_io.h"
#include "lib/host/save.h"
#include "lib/host/snapshot.h"
#include "lib/render/document.h"
#include "lib/render/fix_report.h"
#include "lib/render/validate_report.h"

namespace muster::cli {
namespace {

// Returns a check's section of docs/checks.md, which is compiled into the program.
absl::StatusOr<std::string> ManualEntry(std::string_view check) {
  const std::vector<std::string_view> sections = absl::StrSplit(kManual, "\n## ");
  std::vector<std::string> ids;
  for (const std::string_view section : std::span(sections).subspan(1)) {
    if (absl::EqualsIgnoreCase(ids.emplace_back(section.substr(0, section.find('\n'))), check))
      return absl::StrCat(absl::StripTrailingAsciiWhitespace(section), "\n");
  }
  return absl::InvalidArgumentError(UnknownName("check", check, ids));
}

class ValidateCommand final : public Command {
 public:
  std::string name() const override { return "validate"; }

  std::string summary() const override {
    return "Finds mistakes in workflows and in the catalog, by expanding every scenario.";
  }

  void Declare(Flags& flags) override {
    flags.List("files", "FILE", options_.files,
               "Report only on these; the whole repository is still checked");
    flags.Text("--explain", "CHECK", explain_, "Print the manual's entry for this check instead");
    flags.Choice("--format", {"text", "markdown", "json", "sarif", "github"}, format_,
                 "Default: text; github writes annotations");
    flags.Switch("--fix", fix_, "Apply the safe fixes, and report what is left");
    flags.Switch("--unsafe-fixes", unsafe_fixes_,
                 "Also those that guess, or add, remove or rename a job");
    flags.Switch("--diff", patch_, "Print the fixes as a patch, and write nothing");
    flags.Switch("--strict", strict_, "Exit 1 on warnings too");
    flags.Switch("--notes", all_notes_, "List every note, even if there are many");
    flags.Input("--baseline", "FILE", options_.baseline,
                "Leave out the findings that this file lists");
    flags.Text("--write-baseline", "FILE", new_baseline_,
               "Write the current findings to this file");
    flags.Switch("--list-excludes", list_excludes_, "List every exclude and disabled job instead");
    flags.Date("--today", options_.today, "For expiry dates; default: today in UTC");
    DeclareRequired(flags, options_.required);
    DeclareSettings(flags, options_.settings);
    project_.Declare(flags);
    flags.Examples(
        {"muster-validate", "muster-validate --fix",
         "muster-validate --write-baseline .github/muster-baseline.json",
         "muster-validate --strict --baseline .github/muster-baseline.json --format github"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    if (explain_) {
      ASSIGN_OR_RETURN(const std::string entry, ManualEntry(*explain_));
      console.Print(entry);
      return Outcome::kFine;
    }
    if (list_excludes_ && (format_ == "sarif" || format_ == "github"))
      return absl::InvalidArgumentError("--list-excludes writes text, markdown or json");
    if (new_baseline_) options_.goal = api::ValidateOptions::Goal::kNewBaseline;
    if (list_excludes_) options_.goal = api::ValidateOptions::Goal::kExcludes;
    // These formats mark lines, so each place needs a finding of its own.
    options_.folds_repeats = format_ != "sarif" && format_ != "github";
    ASSIGN_OR_RETURN(const Snapshot snapshot, project_.input().Open());
    ASSIGN_OR_RETURN(options_.project, project_.Options());
    if (fix_ || patch_) return ApplyFixes(snapshot, console);
    if (unsafe_fixes_) return absl::InvalidArgumentError("--unsafe-fixes needs --fix or --diff");
    ASSIGN_OR_RETURN(std::unique_ptr<api::ValidateResult> made,
                     api::Validate(snapshot, options_, console));
    const api::ValidateResult& result = *KeepUntilExit(std::move(made));
    if (!list_excludes_) return Print(result.findings, console);
    if (format_ == "json") {
      console.Print(render::ExclusionsJson(result.excludes));
    } else {
      console.Print(render::ExclusionsDocument(result.excludes), format_);
    }
    return result.lacks_excludes ? Outcome::kProblems : Outcome::kFine;
  }

 private:
  absl::StatusOr<Outcome> ApplyFixes(const Snapshot& snapshot, Console& console) const {
    if (list_excludes_ || new_baseline_)
      return absl::InvalidArgumentError(
          "--fix and --diff cannot be used with --list-excludes or --write-baseline");
    if (snapshot.revision && !patch_)
      return absl::InvalidArgumentError(
          "--fix edits a working tree; leave out --rev and use a checkout, or use --diff");
    ASSIGN_OR_RETURN(api::FixResult made,
                     api::ApplyFixes(snapshot, options_, unsafe_fixes_, console));
    const api::FixResult& result = KeepUntilExit(std::move(made));
    if (!patch_) RETURN_IF_ERROR(Save(result.changes));
    const render::Document fixes = render::FixesDocument(result, /*written=*/!patch_);
    if (patch_ || format_.value_or("text") != "text") {
      console.Tell(render::ToText(fixes, /*color=*/false));
    } else if (!fixes.empty()) {
      console.Print(render::ToText(fixes, WantsColor()) + "\n");
    }
    if (!patch_) return Print(result.left->findings, console);
    if (fixes.empty()) console.Say("there is nothing to fix");
    console.Print(Patch(result.changes));
    return result.changes.empty() ? Outcome::kFine : Outcome::kProblems;
  }

  absl::StatusOr<Outcome> Print(const checks::Findings& findings, Console& console) const {
    if (new_baseline_) {
      RETURN_IF_ERROR(Prefixed("--write-baseline", CheckIsNoInput(*new_baseline_)));
      RETURN_IF_ERROR(ReplaceFile(*new_baseline_, checks::WriteBaseline(findings.open)));
      console.Say(absl::StrCat("wrote ", Count(std::ssize(findings.open), "finding"), " to ",
                               *new_baseline_));
      return Outcome::kFine;
    }
    if (format_ == "json") {
      console.Print(render::FindingsJson(findings));
    } else if (format_ == "sarif") {
      console.Print(render::FindingsSarif(findings));
    } else if (format_ == "markdown") {
      console.Print(render::FindingsDocument(findings), format_);
    } else {
      console.Print(format_ == "github"
                        ? render::FindingsAnnotations(findings)
                        : render::FindingsText(findings, all_notes_, /*counts_fixes=*/!fix_));
    }
    const bool fails = findings.CountOf(Severity::kError) > 0 ||
                       (strict_ && findings.CountOf(Severity::kWarning) > 0);
    return fails ? Outcome::kProblems : Outcome::kFine;
  }

  api::ValidateOptions options_;
  ProjectFlags project_;
  std::optional<std::string> explain_;
  std::optional<std::string> format_;
  std::optional<std::string> new_baseline_;
  bool fix_ = false;
  bool unsafe_fixes_ = false;
  bool patch_ = false;
  bool strict_ = false;
  bool all_notes_ = false;
  bool list_excludes_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeValidateCommand() { return std::make_unique<ValidateCommand>(); }

}  // namespace muster::cli
