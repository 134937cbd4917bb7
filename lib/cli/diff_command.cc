#include "lib/cli/diff_command.h"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/snapshot.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cli/command.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/cli/records_flags.h"
#include "lib/cli/required_flags.h"
#include "lib/cli/scenario_flags.h"
#include "lib/cost/forecast.h"
#include "lib/cost/inputs.h"
#include "lib/cost/ledger.h"
#include "lib/cost/prices.h"
#include "lib/diff/omissions.h"
#include "lib/diff/report.h"
#include "lib/diff/required.h"
#include "lib/diff/sides.h"
#include "lib/history/history.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "lib/render/diff_forecast.h"
#include "lib/render/diff_json.h"
#include "lib/render/diff_report.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/markdown.h"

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
    flags.Examples({"muster-diff HEAD", "muster-diff origin/main...HEAD --format markdown",
                    "muster-diff main --expect-unchanged pull_request",
                    "muster-diff old.txtpb new.txtpb"});
  }

  absl::StatusOr<Outcome> Run(Console& console) override {
    if (records_.has_dates() && !records_.given())
      return absl::InvalidArgumentError("--since and --until need --history FILE");
    ASSIGN_OR_RETURN(diff::Sides sides, diff::OpenSides(sides_, project_.input().repo));
    const bool same_catalog =
        project_.input().catalog && !sides.base.catalog && !sides.head.catalog;
    for (Snapshot* side : {&sides.base, &sides.head}) {
      if (!side->catalog) side->catalog = project_.input().catalog;
    }
    ASSIGN_OR_RETURN(planner::Project base, project_.Load(sides.base));
    ASSIGN_OR_RETURN(planner::Project head, project_.Load(sides.head));
    RETURN_IF_ERROR(project_.CheckWorkflowNames(std::array{&base, &head}));
    diff::ShareRepository(sides, base, head);

    diff::Request request{KeepUntilExit(std::move(base)), KeepUntilExit(std::move(head))};
    RETURN_IF_ERROR(ChooseScenarios(sides, same_catalog, request));
    RETURN_IF_ERROR(CheckExpectations());
    request.narrowed = project_.narrowed() || scenario_.names_one() || scenario_.about_matrices();
    // A change that deletes the catalog does not lift branch protection.
    const bool head_has_catalog = !request.head.catalog->axes.empty();
    ASSIGN_OR_RETURN(request.required_checks,
                     required_.Checks(*(head_has_catalog ? request.head : request.base).catalog));
    ASSIGN_OR_RETURN(std::unique_ptr<diff::Report> compared, diff::Compare(request));
    const std::unique_ptr<diff::Report>& report = KeepUntilExit(std::move(compared));

    Diagnostics causes;
    for (const diff::Omission& omission : report->omissions) causes.Add(omission.cause);
    Console::Report(causes);
    std::optional<cost::Forecast> forecast;
    if (records_.given()) {
      ASSIGN_OR_RETURN(forecast, Forecast(request, *report));
    }
    if (format_ == "json") {
      render::Json json = render::DiffJson(*report);
      if (forecast) json["forecast"] = render::ForecastJson(*forecast);
      console.Print(render::Dump(json));
    } else {
      console.Print(render::DiffDocument(*report, forecast ? render::ForecastDocument(*forecast)
                                                           : render::Document()),
                    format_, max_bytes_.value_or(render::kCommentBytes));
    }
    return Judge(*report, console);
  }

 private:
  absl::Status ChooseScenarios(const diff::Sides& sides, bool same_catalog,
                               diff::Request& request) {
    const std::array projects = {&request.base, &request.head};
    const bool only_catalogs = request.base.library.roots().empty() &&
                               request.head.library.roots().empty() && sides.head.catalog &&
                               !same_catalog;
    ASSIGN_OR_RETURN(request.scenarios, scenario_.Choose(projects, sides.head));
    RETURN_IF_ERROR(scenario_.Refine(request.settings));
    if (scenario_.about_matrices()) return absl::OkStatus();
    if (only_catalogs) request.scenarios.clear();
    const bool has_event = !scenario_.names_one() || scenario_.focus().event;
    if (!same_catalog && !project_.narrowed() && has_event) {
      Append(request.scenarios, planner::MatrixScenarios(projects, scenario_.focus())
                                    .value_or(std::vector<plan::Scenario>()));
    }
    for (plan::Scenario& open : planner::OpenScenarios(projects)) {
      if (scenario_.names_one() && !Contains(expect_unchanged_, open.event)) continue;
      RETURN_IF_ERROR(scenario_.Refine(open));
      request.scenarios.push_back(std::move(open));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<cost::Forecast> Forecast(const diff::Request& request,
                                          const diff::Report& report) const {
    ASSIGN_OR_RETURN(const history::History history, records_.Read());
    ASSIGN_OR_RETURN(const std::vector<planner::Plan> plans,
                     cost::PlansToJoin(request.base, request.settings));
    const cost::Prices prices = records_.Prices(*request.head.catalog);
    return cost::MakeForecast(report, cost::Ledger(history, plans, prices), prices,
                              request.base.repository.default_branch);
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
    bool problems = !report.omissions.empty() ||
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
