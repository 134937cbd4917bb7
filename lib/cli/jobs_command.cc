#include "lib/cli/jobs_command.h"

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/host/snapshot.h"
#include "lib/base/status_macros.h"
#include "lib/cli/command.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/cli/sandbox_flags.h"
#include "lib/cli/scenario_flags.h"
#include "lib/plan/events.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/replay.h"
#include "lib/planner/why.h"
#include "lib/render/document.h"
#include "lib/render/job_json.h"
#include "lib/render/jobs_replay.h"
#include "lib/render/jobs_report.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::cli {
namespace {

class JobsCommand final : public Command {
 public:
  std::string name() const override { return "jobs"; }
  std::string summary() const override {
    return "Lists the jobs that a repository's GitHub workflows would run. With no scenario, "
           "counts them for every scenario.";
  }

  void Declare(Flags& flags) override {
    flags.Choice("--format", {"text", "markdown", "json"}, format_, "Default: text");
    flags.Text("--why", "TEXT", why_,
               "Explain the jobs whose names hold this text, absent ones too");
    scenario_.Declare(flags);
    project_.Declare(flags);
    sandbox_.Declare(flags);
    flags.Examples({"muster-jobs", "muster-jobs --cron '0 2 * * *'",
                    "muster-jobs -e pull_request --changed-since origin/main",
                    "muster-jobs -e push --why macos", "muster-jobs --replay 200"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    if (why_ && scenario_.about_matrices())
      return absl::InvalidArgumentError("muster-gather --why explains a catalog's rows");
    if (why_ && scenario_.replay())
      return absl::InvalidArgumentError("--why does not go with --replay");
    ASSIGN_OR_RETURN(const Snapshot snapshot, project_.input().Open());
    ASSIGN_OR_RETURN(planner::Project loaded, project_.Load(snapshot));
    RETURN_IF_ERROR(sandbox_.Equip(loaded, snapshot, project_, console));
    const planner::Project& project = loaded;
    RETURN_IF_ERROR(project_.CheckWorkflowNames(std::array{&project}));
    ASSIGN_OR_RETURN(const std::vector<plan::Scenario> scenarios,
                     scenario_.Choose(std::array{&project}, snapshot));
    ASSIGN_OR_RETURN(const std::vector<plan::Plan> plans, planner::MakePlans(project, scenarios));
    std::optional<plan::Replay> replay;
    if (scenario_.replay()) {
      ASSIGN_OR_RETURN(const plan::Scenario scenario, scenario_.ToReplay(std::array{&project}));
      ASSIGN_OR_RETURN(const std::vector<SharedChanges> changes,
                       planner::RecentChanges(snapshot, *scenario_.replay()));
      ASSIGN_OR_RETURN(replay, planner::ReplayChanges(project, scenario, changes));
    }
    sandbox_.EndProgress();
    Diagnostics problems = project.library.Problems();
    problems.AddAll(plan::Refusals(plans));
    problems.AddAll(plan::RunProblems(plans));
    Console::Report(problems);
    if (project.library.roots().empty() && !scenario_.about_matrices()) {
      console.Say(
          absl::StrCat("there are no workflows in ", kWorkflowFolder, " of ", snapshot.name));
    }
    if (format_ != "json") PrintCaveats(project, console);
    if (why_) {
      RETURN_IF_ERROR(Explain(project, scenarios, console));
    } else if (format_ == "json") {
      render::Json json = render::JobsJson(plans);
      json["caveats"] = render::JsonArray(project.substitutions.all(), render::CaveatJson);
      if (replay) json["replay"] = render::ReplayJson(*replay);
      console.Print(render::Dump(json));
    } else if (replay) {
      console.Print(render::ReplayDocument(*replay), format_);
    } else if (scenario_.names_one()) {
      render::Document document;
      for (const plan::Plan& plan : plans) Append(document, render::JobsDocument(plan));
      if (plan::Scenario target = scenarios[0];
          target.event == plan::kPullRequest && target.matrix.empty()) {
        target.event = plan::kPullRequestTarget;
        ASSIGN_OR_RETURN(const std::vector<plan::Plan> beside,
                         planner::MakePlans(project, {&target, 1}));
        sandbox_.EndProgress();
        const render::Document also = render::AlsoStartedDocument(beside[0]);
        document.insert(document.end() - 1, also.begin(), also.end());
      }
      console.Print(document, format_);
    } else {
      console.Print(render::ScenariosDocument(plans), format_);
    }
    return problems.has_errors() ? Outcome::kProblems : Outcome::kFine;
  }

 private:
  void PrintCaveats(const planner::Project& project, Console& console) const {
    if (project.substitutions.all().empty()) return;
    console.Print({render::CaveatItems(project.substitutions)}, format_);
    console.Print("\n");
  }

  absl::Status Explain(const planner::Project& project, std::span<const plan::Scenario> scenarios,
                       Console& console) {
    ASSIGN_OR_RETURN(const std::vector<planner::Answer> answers,
                     planner::ExplainJobs(project, scenarios, *why_));
    sandbox_.EndProgress();
    if (format_ == "json") {
      Console::Report(project.substitutions);
      console.Print(render::AnswersJson(answers));
    } else if (answers.empty()) {
      console.Print(
          {render::Line{"In no scenario does a job's name hold ", render::Name(*why_), "."}},
          format_);
    } else {
      console.Print(render::AnswersDocument(answers), format_);
    }
    return absl::OkStatus();
  }

  ProjectFlags project_;
  ScenarioFlags scenario_;
  SandboxFlags sandbox_;
  std::optional<std::string> format_;
  std::optional<std::string> why_;
};

}  // namespace

std::unique_ptr<Command> MakeJobsCommand() { return std::make_unique<JobsCommand>(); }

}  // namespace muster::cli
