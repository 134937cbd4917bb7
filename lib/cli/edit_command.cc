// The command line of `muster edit`.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "lib/api/edit_tool.h"
#include "lib/api/project_inputs.h"
#include "lib/base/patch.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/edit/request.h"
#include "lib/host/file_io.h"
#include "lib/host/save.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"
#include "lib/render/edit_report.h"
#include "lib/render/markdown.h"

namespace muster::cli {
namespace {

class EditCommand final : public Command {
 public:
  explicit EditCommand(api::MakeMachine sandbox) : steps_{sandbox} {}

  std::string name() const override { return "edit"; }
  std::string summary() const override {
    return "Excludes a job or sets its timeout, with the smallest edit that changes no other job.";
  }

  void Declare(Flags& flags) override {
    edit::Request& request = options_.request;
    flags.List("what", "exclude JOB | timeout JOB MINUTES", words_,
               "JOB is a check's name, or a part that fits one job");
    flags.Text("--issue", "REF", issue_, "The issue that tracks an exclusion");
    flags.Date("--until", request.review_by,
               "When to review it; validate reports it after that day");
    flags.Text("-e,--event", "EVENT", request.event,
               "Only on this event. Such an exclusion needs no issue");
    flags.Text("--reason", "TEXT", reason_, "Why, for the comment beside the edit");
    flags.Switch("--diff", patch_, "Print the patch, and write nothing");
    flags.Text("--describe", "FILE", description_, "Write the description of a pull request");
    DeclareRequired(flags, options_.trial.validate.required);
    flags.List("--history", "FILE", options_.history.paths,
               "Past runs, as evidence for the description");
    flags.Date("--since", options_.history.since, "The first day of that history");
    flags.Switch("--public", options_.history.is_public, "Standard hosted runners are free");
    DeclareSettings(flags, options_.trial.validate.settings);
    project_.Declare(flags);
    steps_.Declare(flags);
    flags.Examples({"muster-edit exclude 'test (macos, 3.9)' --issue '#12' --until 2027-03-31",
                    "muster-edit exclude fuzz -e pull_request --diff",
                    "muster-edit timeout 'test (windows)' 90"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    RETURN_IF_ERROR(ReadRequest());
    ASSIGN_OR_RETURN(const Snapshot snapshot, project_.input().Open());
    if (snapshot.revision && !patch_)
      return absl::InvalidArgumentError(
          "a revision cannot be edited; leave out --rev and use a checkout, or add --diff");
    planner::LoadOptions& project = options_.trial.validate.project;
    ASSIGN_OR_RETURN(project, project_.Options());
    // All workflows are read, since the edit must leave the others as they are.
    options_.request.workflows = std::exchange(project.workflows, {});
    ASSIGN_OR_RETURN(options_.trial.steps, steps_.Options(project, console));
    const absl::StatusOr<api::EditResult> result = api::Edit(snapshot, options_, console);
    if (absl::IsFailedPrecondition(result.status())) {
      console.Say(result.status().message());
      return Outcome::kProblems;
    }
    RETURN_IF_ERROR(result.status());
    RETURN_IF_ERROR(Write(*result, console));
    return Outcome::kFine;
  }

 private:
  absl::Status ReadRequest() {
    edit::Request& request = options_.request;
    const bool is_timeout = words_.size() == 3 && words_[0] == "timeout";
    if (!is_timeout && (words_.size() != 2 || words_[0] != "exclude")) {
      return absl::InvalidArgumentError(
          "write `exclude JOB` or `timeout JOB MINUTES`, with quotes around a name that has "
          "spaces; see --help");
    }
    if (is_timeout && (!absl::SimpleAtoi(words_[2], &request.timeout_minutes.emplace()) ||
                       request.timeout_minutes < 1))
      return absl::InvalidArgumentError("MINUTES is a whole number from 1 on, not " +
                                        Quote(words_[2]));
    request.job = absl::StripAsciiWhitespace(words_[1]);
    request.issue = issue_.value_or("");
    request.reason = reason_.value_or("");
    return absl::OkStatus();
  }

  absl::Status Write(const api::EditResult& result, Console& console) const {
    const std::vector<FileChange>& changes = result.edit.changes;
    if (changes.empty()) {
      console.Say(Quote(result.target.name) + " has that timeout already");
      return absl::OkStatus();
    }
    const render::Edited edited{options_.request, result.target, changes,
                                *result.edit.effect->report,
                                result.costs != nullptr ? &*result.costs->report : nullptr};
    if (description_) {
      RETURN_IF_ERROR(Prefixed("--describe", CheckIsNoInput(*description_)));
      RETURN_IF_ERROR(ReplaceFile(
          *description_,
          render::ToMarkdown(render::PullRequestDocument(edited), render::kCommentBytes)));
    }
    for (const std::string& sentence : render::CautionSentences(edited)) console.Say(sentence);
    if (patch_) {
      console.Print(Patch(changes));
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(Save(changes));
    console.Print(render::EditDocument(edited), std::nullopt);
    return absl::OkStatus();
  }

  api::EditOptions options_;
  ProjectFlags project_;
  StepFlags steps_;
  std::vector<std::string> words_;
  std::optional<std::string> issue_;
  std::optional<std::string> reason_;
  std::optional<std::string> description_;
  bool patch_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeEditCommand(api::MakeMachine sandbox) {
  return std::make_unique<EditCommand>(sandbox);
}

}  // namespace muster::cli
