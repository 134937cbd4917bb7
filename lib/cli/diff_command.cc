// The command line of `muster diff`.

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/diff_tool.h"
#include "lib/api/project_inputs.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/diff/report.h"
#include "lib/planner/sides.h"
#include "lib/render/diff_json.h"
#include "lib/render/diff_report.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/markdown.h"

namespace muster::cli {
namespace {

class DiffCommand final : public Command {
 public:
  explicit DiffCommand(api::MakeMachine sandbox) : steps_{sandbox} {}

  std::string name() const override { return "diff"; }

  std::string summary() const override {
    return "Shows what a change does to the jobs, for every event. A side is a git revision, a "
           "folder or a catalog file.";
  }

  void Declare(Flags& flags) override {
    flags.List("sides", "BASE [HEAD]", sides_,
               "HEAD defaults to the working tree; A...B starts from the merge base");
    flags.Choice("--format", {"text", "markdown", "json"}, format_, "Default: text");
    flags.Number("--max-bytes", "N", max_bytes_, 1000, std::numeric_limits<int>::max(),
                 "Cut Markdown to this size; default: what fits in a comment");
    flags.Switch("--exit-code", exit_code_, "Exit 1 if anything changes");
    flags.List("--expect-unchanged", "EVENT", options_.expect_unchanged,
               "Exit 1 if this event's jobs change");
    DeclareRequired(flags, options_.required);
    DeclareHistory(flags, options_.history);
    DeclareScenario(flags, options_.scenario);
    project_.Declare(flags, /*with_revision=*/false);
    steps_.Declare(flags);
    flags.Examples({"muster-diff HEAD", "muster-diff origin/main...HEAD --format markdown",
                    "muster-diff main --expect-unchanged pull_request",
                    "muster-diff old.txtpb new.txtpb"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    ASSIGN_OR_RETURN(planner::Sides sides, planner::OpenSides(sides_, project_.input().repo));
    options_.catalog = project_.input().catalog;
    ASSIGN_OR_RETURN(options_.project, project_.Options());
    ASSIGN_OR_RETURN(options_.steps, steps_.Options(options_.project, console));
    ASSIGN_OR_RETURN(std::unique_ptr<api::DiffResult> made,
                     api::Diff(std::move(sides), options_, console));
    const auto& [base, head, report, replay, forecast] = *KeepUntilExit(std::move(made));
    if (format_ == "json") {
      render::Json json = render::DiffJson(*report);
      if (replay) json["replay"] = render::ReplayJson(*replay);
      if (forecast) json["forecast"] = render::ForecastJson(*forecast);
      console.Print(render::Dump(json));
    } else {
      render::Document outlook = replay ? render::ReplayDocument(*replay) : render::Document();
      if (forecast) Append(outlook, render::ForecastDocument(*forecast));
      console.Print(render::DiffDocument(*report, outlook,
                                         /*for_comment=*/format_ == "markdown"),
                    format_, max_bytes_.value_or(render::kCommentBytes));
    }
    return OutcomeOf(*report, console);
  }

 private:
  Outcome OutcomeOf(const diff::Report& report, Console& console) const {
    bool problems = report.omits_the_change() ||
                    std::ranges::any_of(report.at_risk, &diff::CheckAtRisk::blocks) ||
                    (exit_code_ && report.has_changes());
    for (const std::string& event : options_.expect_unchanged) {
      if (!report.touched_events.contains(event)) continue;
      console.Say(absl::StrCat("the jobs of ", event,
                               " were expected to stay unchanged, but the change affects them"));
      problems = true;
    }
    return problems ? Outcome::kProblems : Outcome::kFine;
  }

  api::DiffOptions options_;
  ProjectFlags project_;
  StepFlags steps_;
  std::vector<std::string> sides_;
  std::optional<std::string> format_;
  std::optional<int> max_bytes_;
  bool exit_code_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeDiffCommand(api::MakeMachine sandbox) {
  return std::make_unique<DiffCommand>(sandbox);
}

}  // namespace muster::cli
