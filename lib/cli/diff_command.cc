// The command line of `muster diff`.

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/api/diff_tool.h"
#include "lib/api/project_inputs.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/diff/report.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/planner/sides.h"
#include "lib/render/diff_json.h"
#include "lib/render/diff_report.h"
#include "lib/render/document.h"
#include "lib/render/forecast_report.h"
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
    flags.List("sides", "[BASE [HEAD]]", sides_,
               "Default: the last commit, and the working tree. A...B starts from the merge base");
    flags.Choice("--format", {"text", "markdown", "json"}, format_, "Default: text");
    flags.Number("--max-bytes", "N", max_bytes_, 1000, std::numeric_limits<int>::max(),
                 "Cut Markdown to this size; default: what fits in a comment");
    flags.Switch("--exit-code", exit_code_, "Exit 1 if the jobs change, not only their steps");
    flags.List("--expect-unchanged", "EVENT", options_.expect_unchanged,
               "Exit 1 if this event's jobs change");
    flags.List("--caller", "OWNER/NAME=DIR", callers_,
               "Also show the effect on this repository, which calls the changed workflows");
    DeclareRequired(flags, options_.required);
    DeclareHistory(flags, options_.history);
    DeclareScenario(flags, options_.scenario);
    project_.Declare(flags, /*with_revision=*/false);
    steps_.Declare(flags);
    flags.Examples({"muster-diff", "muster-diff origin/main...HEAD --format markdown",
                    "muster-diff main --expect-unchanged pull_request",
                    "muster-diff old.txtpb new.txtpb"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    ASSIGN_OR_RETURN(planner::Sides sides, planner::OpenSides(sides_, project_.input().repo));
    options_.catalog = project_.input().catalog;
    ASSIGN_OR_RETURN(options_.project, project_.Options());
    ASSIGN_OR_RETURN(options_.steps, steps_.Options(options_.project, console));
    for (const std::string& caller : callers_)
      RETURN_IF_ERROR(Prefixed("--caller", AddCaller(caller)));
    ASSIGN_OR_RETURN(std::unique_ptr<api::DiffResult> made,
                     api::Diff(std::move(sides), options_, console));
    const auto& [base, head, report, replay, forecast, of_callers] =
        *KeepUntilExit(std::move(made));
    const std::vector<diff::Caller> callers = Mapped(of_callers, [](const auto& it) {
      return diff::Caller{*it->head.repository.name, it->report.get()};
    });
    if (format_ == "json") {
      render::Json json = render::DiffJson(*report, callers);
      if (replay) json["replay"] = render::ReplayJson(*replay);
      if (forecast) json["forecast"] = render::ForecastJson(*forecast);
      console.Print(render::Dump(json));
    } else {
      render::Document outlook = replay ? render::ReplayDocument(*replay) : render::Document();
      if (forecast) Append(outlook, render::ForecastDocument(*forecast));
      console.Print(render::DiffDocument(*report, callers, outlook,
                                         /*for_comment=*/format_ == "markdown"),
                    format_, max_bytes_.value_or(render::kCommentBytes));
    }
    bool problems = BreaksExpectation(*report, console) || Fails(*report);
    for (const diff::Caller& caller : callers) problems |= Fails(*caller.report);
    return problems ? Outcome::kProblems : Outcome::kFine;
  }

 private:
  absl::Status AddCaller(std::string_view text) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
    const auto& [name, folder] = parts;
    if (folder.empty()) return absl::InvalidArgumentError("write OWNER/NAME=DIR");
    RETURN_IF_ERROR(plan::CheckRepositoryName(name));
    ASSIGN_OR_RETURN(Snapshot snapshot, OpenSnapshot(folder, std::nullopt));
    options_.callers.emplace_back(name, std::move(snapshot));
    return absl::OkStatus();
  }

  bool Fails(const diff::Report& report) const {
    return report.does_harm() || (exit_code_ && report.has_changes());
  }

  bool BreaksExpectation(const diff::Report& report, Console& console) const {
    bool problems = false;
    for (const std::string& event : options_.expect_unchanged) {
      if (!report.touched_events.contains(event)) continue;
      console.Say(absl::StrCat("the jobs of ", event,
                               " were expected to stay unchanged, but the change affects them"));
      problems = true;
    }
    return problems;
  }

  api::DiffOptions options_;
  ProjectFlags project_;
  StepFlags steps_;
  std::vector<std::string> sides_;
  std::vector<std::string> callers_;
  std::optional<std::string> format_;
  std::optional<int> max_bytes_;
  bool exit_code_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeDiffCommand(api::MakeMachine sandbox) {
  return std::make_unique<DiffCommand>(sandbox);
}

}  // namespace muster::cli
