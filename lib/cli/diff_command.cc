#include "lib/cli/diff_command.h"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/host/snapshot.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cli/command.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/cli/records_flags.h"
#include "lib/cli/required_flags.h"
#include "lib/cli/sandbox_flags.h"
#include "lib/cli/scenario_flags.h"
#include "lib/cost/forecast.h"
#include "lib/cost/ledger.h"
#include "lib/cost/prices.h"
#include "lib/diff/omissions.h"
#include "lib/diff/report.h"
#include "lib/diff/required.h"
#include "lib/history/history.h"
#include "lib/plan/events.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/both_sides.h"
#include "lib/planner/feeds.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/replay.h"
#include "lib/planner/scenarios.h"
#include "lib/planner/sides.h"
#include "lib/render/diff_forecast.h"
#include "lib/render/diff_json.h"
#include "lib/render/diff_replay.h"
#include "lib/render/diff_report.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/markdown.h"
#include "lib/required/merge_gate.h"

namespace muster::cli {
namespace {

class DiffCommand final : public Command {
 public:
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
    flags.List("--expect-unchanged", "EVENT", expect_unchanged_,
               "Exit 1 if this event's jobs change");
    required_.Declare(flags);
    records_.Declare(flags);
    scenario_.Declare(flags);
    project_.Declare(flags, /*with_revision=*/false);
    sandbox_.Declare(flags);
    flags.Examples({"muster-diff HEAD", "muster-diff origin/main...HEAD --format markdown",
                    "muster-diff main --expect-unchanged pull_request",
                    "muster-diff old.txtpb new.txtpb"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    if (records_.has_dates() && !records_.given())
      return absl::InvalidArgumentError("--since and --until need --history FILE");
    ASSIGN_OR_RETURN(planner::Sides sides, planner::OpenSides(sides_, project_.input().repo));
    if (project_.input().catalog && sides.base.catalog && sides.head.catalog)
      return absl::InvalidArgumentError("both sides are catalogs already; leave out --catalog");
    const bool same_catalog =
        project_.input().catalog && !sides.base.catalog && !sides.head.catalog;
    for (Snapshot* side : {&sides.base, &sides.head}) {
      if (!side->catalog) side->catalog = project_.input().catalog;
    }
    if (sides.base.git.has_value() != sides.head.git.has_value())
      project_.SuggestRepository((sides.base.git ? sides.base.git : sides.head.git)->HostedName());
    ASSIGN_OR_RETURN(planner::Project base, project_.Load(sides.base));
    project_.ShareWith(base);
    ASSIGN_OR_RETURN(planner::Project head, project_.Load(sides.head));
    RETURN_IF_ERROR(project_.CheckWorkflowNames(std::array{&base, &head}));
    planner::ShareRepository(sides, base, head);
    RETURN_IF_ERROR(sandbox_.Equip(base, sides.base, project_, console));
    RETURN_IF_ERROR(sandbox_.Equip(head, sides.head, project_, console));

    const Projects projects = {&KeepUntilExit(std::move(base)), &KeepUntilExit(std::move(head))};
    ASSIGN_OR_RETURN(std::vector<plan::Scenario> scenarios,
                     ChooseScenarios(sides, projects, same_catalog));
    RETURN_IF_ERROR(CheckExpectations());
    plan::Scenario settings;
    RETURN_IF_ERROR(scenario_.Refine(settings));
    diff::Request request{.narrowed = project_.narrowed() || scenario_.names_one() ||
                                      scenario_.about_matrices()};
    // A change that deletes the catalog does not lift branch protection.
    const bool head_has_catalog = !projects[1]->catalog->axes.empty();
    ASSIGN_OR_RETURN(request.required_checks,
                     required_.Checks(*projects[head_has_catalog ? 1 : 0]->catalog));
    if (!request.required_checks.empty())
      Append(scenarios,
             required::MergingScenarios(projects[1]->repository.default_branch, settings));
    ASSIGN_OR_RETURN(auto plans, planner::PlanBothSides(projects, scenarios));
    sandbox_.EndProgress();
    request.before = std::move(plans[0]);
    request.after = std::move(plans[1]);
    const std::unique_ptr<diff::Report>& report = KeepUntilExit(diff::Compare(std::move(request)));

    report->caveats = Caveats(projects, *report);
    Diagnostics causes;
    for (const diff::Omission& omission : report->omissions) causes.Add(omission.cause);
    Console::Report(causes);
    std::optional<diff::Replay> replay;
    if (scenario_.replay()) {
      ASSIGN_OR_RETURN(replay, Replay(projects, sides.base.git ? sides.base : sides.head));
      sandbox_.EndProgress();
    }
    std::optional<cost::Forecast> forecast;
    if (records_.given()) {
      ASSIGN_OR_RETURN(forecast,
                       Forecast(projects, settings, *report, replay ? &*replay : nullptr));
      sandbox_.EndProgress();
    }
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
    return Judge(*report, console);
  }

 private:
  using Projects = std::array<const planner::Project*, 2>;  // The base and the head.

  absl::StatusOr<std::vector<plan::Scenario>> ChooseScenarios(const planner::Sides& sides,
                                                              const Projects& projects,
                                                              bool same_catalog) {
    ASSIGN_OR_RETURN(std::vector<plan::Scenario> scenarios, scenario_.Choose(projects, sides.head));
    if (scenario_.about_matrices()) return scenarios;
    const bool has_workflows =
        !projects[0]->library.roots().empty() || !projects[1]->library.roots().empty();
    if (!has_workflows && sides.head.catalog && !same_catalog) scenarios.clear();
    const bool has_event = !scenario_.names_one() || scenario_.focus().event;
    if (!same_catalog && !project_.narrowed() && has_event) {
      for (const plan::Scenario& of_matrix : planner::MatrixScenarios(projects, scenario_.focus())
                                                 .value_or(std::vector<plan::Scenario>())) {
        if (!planner::IsFed(projects, of_matrix)) scenarios.push_back(of_matrix);
      }
    }
    for (plan::Scenario& open : planner::OpenScenarios(projects)) {
      if (scenario_.names_one() && !Contains(expect_unchanged_, open.event)) continue;
      RETURN_IF_ERROR(scenario_.Refine(open));
      scenarios.push_back(std::move(open));
    }
    return scenarios;
  }

  static Diagnostics Caveats(const Projects& projects, const diff::Report& report) {
    Diagnostics caveats;
    for (const planner::Project* project : std::views::reverse(projects))
      caveats.AddAll(project->substitutions);
    for (const planner::FeedFault& fault : planner::FindFeedFaults(*projects[1])) {
      if (report.Changes(fault.workflow->path))
        caveats.Warning(fault.feed->location,
                        absl::StrCat("This answer depends on the catalog's feed, but ",
                                     planner::Describe(fault)));
    }
    return caveats;
  }

  absl::StatusOr<diff::Replay> Replay(const Projects& projects, const Snapshot& snapshot) const {
    ASSIGN_OR_RETURN(const plan::Scenario scenario, scenario_.ToReplay(projects));
    ASSIGN_OR_RETURN(const std::vector<SharedChanges> changes,
                     planner::RecentChanges(snapshot, *scenario_.replay()));
    diff::Replay replay;
    ASSIGN_OR_RETURN(replay.before, planner::ReplayChanges(*projects[0], scenario, changes));
    ASSIGN_OR_RETURN(replay.after, planner::ReplayChanges(*projects[1], scenario, changes));
    return replay;
  }

  absl::StatusOr<cost::Forecast> Forecast(const Projects& projects, const plan::Scenario& settings,
                                          const diff::Report& report,
                                          const diff::Replay* replay) const {
    const planner::Project& base = *projects[0];
    ASSIGN_OR_RETURN(const history::History history, records_.Read());
    ASSIGN_OR_RETURN(const std::vector<plan::Plan> plans,
                     planner::MakePlans(base, planner::RecordedScenarios(base, settings)));
    const cost::Prices prices = records_.Prices(*projects[1]->catalog);
    return cost::MakeForecast(
        report, cost::Ledger(history, plans, prices, base.repository.name.value_or("")), prices,
        base.repository.default_branch, replay);
  }

  absl::Status CheckExpectations() const {
    for (const std::string& event : expect_unchanged_) {
      RETURN_IF_ERROR(Prefixed("--expect-unchanged", plan::CheckEvent(event)));
      if (scenario_.names_one() && scenario_.focus().event != event) {
        return absl::InvalidArgumentError(
            absl::StrCat("--expect-unchanged ", event, ": the other flags leave that event out"));
      }
    }
    return absl::OkStatus();
  }

  Outcome Judge(const diff::Report& report, const Console& console) const {
    bool problems = report.omits_the_change() ||
                    std::ranges::any_of(report.endangered, &diff::Endangered::blocks) ||
                    (exit_code_ && report.has_changes());
    for (const std::string& event : expect_unchanged_) {
      if (!report.touched_events.contains(event)) continue;
      console.Say(absl::StrCat("the jobs of ", event, " were expected to stay as they are"));
      problems = true;
    }
    return problems ? Outcome::kProblems : Outcome::kFine;
  }

  ProjectFlags project_;
  ScenarioFlags scenario_;
  SandboxFlags sandbox_;
  RequiredFlags required_;
  RecordsFlags records_;
  std::vector<std::string> sides_;
  std::vector<std::string> expect_unchanged_;
  std::optional<std::string> format_;
  std::optional<int> max_bytes_;
  bool exit_code_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeDiffCommand() { return std::make_unique<DiffCommand>(); }

}  // namespace muster::cli
