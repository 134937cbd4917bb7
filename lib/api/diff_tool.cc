#include "lib/api/diff_tool.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/history_inputs.h"
#include "lib/api/inputs.h"
#include "lib/api/project_inputs.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/load.h"
#include "lib/cost/forecast.h"
#include "lib/cost/ledger.h"
#include "lib/cost/prices.h"
#include "lib/diff/definitions.h"
#include "lib/diff/omissions.h"
#include "lib/diff/replay.h"
#include "lib/diff/report.h"
#include "lib/history/history.h"
#include "lib/host/snapshot.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/feeds.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/replay.h"
#include "lib/planner/scenarios.h"
#include "lib/planner/sides.h"
#include "lib/required/reported_checks.h"
#include "lib/workflow/library.h"

namespace muster::api {
namespace {

using Projects = std::array<const planner::Project*, 2>;  // The base and the head.

absl::StatusOr<std::vector<plan::Scenario>> ChooseScenarios(const planner::Sides& sides,
                                                            const Projects& projects,
                                                            bool same_catalog,
                                                            DiffOptions& options) {
  ScenarioOptions& asked = options.scenario;
  ASSIGN_OR_RETURN(std::vector<plan::Scenario> scenarios, asked.Choose(projects, sides.head));
  if (asked.about_matrices()) return scenarios;
  const bool has_workflows =
      !projects[0]->library.roots().empty() || !projects[1]->library.roots().empty();
  if (!has_workflows && sides.head.catalog && !same_catalog) scenarios.clear();
  const bool has_event = !asked.names_one() || asked.focus().event;
  if (!same_catalog && options.project.workflows.empty() && has_event) {
    for (const plan::Scenario& of_matrix : planner::MatrixScenarios(projects, asked.focus())
                                               .value_or(std::vector<plan::Scenario>())) {
      if (!planner::IsFed(projects, of_matrix)) scenarios.push_back(of_matrix);
    }
  }
  for (plan::Scenario& open : planner::OpenScenarios(projects)) {
    if (asked.names_one() && !Contains(options.expect_unchanged, open.event)) continue;
    RETURN_IF_ERROR(asked.Refine(open));
    scenarios.push_back(std::move(open));
  }
  return scenarios;
}

Diagnostics Caveats(const Projects& projects, const diff::Report& report) {
  Diagnostics caveats;
  for (const planner::Project* project : std::views::reverse(projects))
    caveats.AddAll(project->substitutions);
  for (const planner::FeedFault& fault : planner::FindFeedFaults(*projects[1])) {
    if (report.Changes(fault.workflow->path))
      caveats.Warning(
          fault.feed->location,
          absl::StrCat("This answer assumes that gather makes the rows, as the catalog's "
                       "feed says, but ",
                       planner::Describe(fault)));
  }
  return caveats;
}

absl::StatusOr<diff::Replay> Replay(const Projects& projects, const Snapshot& snapshot,
                                    const ScenarioOptions& asked) {
  ASSIGN_OR_RETURN(const plan::Scenario scenario, asked.ToReplay(projects));
  ASSIGN_OR_RETURN(const std::vector<SharedChanges> changes,
                   planner::RecentChanges(snapshot, *asked.replay));
  diff::Replay replay;
  ASSIGN_OR_RETURN(replay.before, planner::ReplayChanges(*projects[0], scenario, changes));
  ASSIGN_OR_RETURN(replay.after, planner::ReplayChanges(*projects[1], scenario, changes));
  return replay;
}

absl::StatusOr<cost::Forecast> Forecast(const Projects& projects, const plan::Scenario& settings,
                                        const diff::Report& report, const diff::Replay* replay,
                                        const HistoryOptions& records, Log& log) {
  const planner::Project& base = *projects[0];
  ASSIGN_OR_RETURN(const history::History history, ReadHistory(records, log));
  ASSIGN_OR_RETURN(const std::vector<plan::Plan> plans,
                   planner::MakePlans(base, planner::RecordedScenarios(base, settings)));
  const cost::Prices prices = PricesOf(records, *projects[1]->catalog);
  return cost::MakeForecast(report,
                            cost::Ledger(history, plans, prices, base.repository.name.value_or("")),
                            prices, base.repository.default_branch, replay);
}

absl::Status CheckExpectations(const DiffOptions& options) {
  const ScenarioOptions& asked = options.scenario;
  for (const std::string& event : options.expect_unchanged) {
    RETURN_IF_ERROR(Prefixed("--expect-unchanged", plan::CheckEvent(event)));
    if (asked.names_one() && asked.focus().event != event) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--expect-unchanged ", event,
          ": the other flags select a scenario without that event; remove them or this flag"));
    }
  }
  return absl::OkStatus();
}

// Whether the catalog can stand for a version that lacks it: no workflow that it feeds was edited.
bool FitsBase(const catalog::Catalog& catalog, const planner::Project& head, const Snapshot& base) {
  return std::ranges::none_of(head.library.roots(), [&](const workflow::Library::File* file) {
    const auto is_fed = [&](const catalog::Feed& it) {
      return plan::NamesWorkflow(it.workflow, file->path);
    };
    return std::ranges::any_of(catalog.facts.feeds, is_fed) &&
           base.files->Read(file->path).value_or("") != file->source->bytes();
  });
}

// What only the head tells Muster, through a new or repaired catalog, holds for the base too.
// Returns the error of the base's catalog, if the change repairs it.
absl::StatusOr<std::optional<Diagnostic>> LoadSides(const planner::Sides& sides,
                                                    const DiffOptions& given, DiffResult& result,
                                                    Log& log) {
  planner::LoadOptions options = given.project;
  if (sides.base.git.has_value() != sides.head.git.has_value())
    options.fallback_repository = (sides.base.git ? sides.base.git : sides.head.git)->HostedName();
  ASSIGN_OR_RETURN(result.head, Load(sides.head, options, log));
  options.earlier = &result.head;
  if (result.head.repository.name) options.fallback_repository = result.head.repository.name;

  Diagnostics problems;
  ASSIGN_OR_RETURN(auto catalog, catalog::LoadCatalog(sides.base, problems));
  std::optional<Diagnostic> error;
  if (problems.has_errors()) {
    error = *std::ranges::find(problems.all(), Severity::kError, &Diagnostic::severity);
  } else {
    log.Report(problems);
  }
  if (catalog == nullptr && (error || (!given.scenario.about_matrices() &&
                                       FitsBase(*result.head.catalog, result.head, sides.base))))
    catalog = result.head.catalog;
  ASSIGN_OR_RETURN(result.base, Load(sides.base, std::move(catalog), options, log));
  planner::ShareRepository(sides, result.base, result.head);
  RETURN_IF_ERROR(
      planner::CheckWorkflowNames(options.workflows, Projects{&result.base, &result.head}));
  return error;
}

absl::StatusOr<std::unique_ptr<diff::Report>> Compare(const Projects& projects,
                                                      std::vector<plan::Scenario> scenarios,
                                                      const plan::Scenario& settings,
                                                      const DiffOptions& options) {
  diff::Request request{.narrowed = !options.project.workflows.empty() ||
                                    options.scenario.names_one() ||
                                    options.scenario.about_matrices()};
  // Deleting the catalog does not remove branch protection, so the base's checks still apply.
  const bool head_has_catalog = !projects[1]->catalog->axes.empty();
  ASSIGN_OR_RETURN(request.required_checks,
                   options.required.Checks(*projects[head_has_catalog ? 1 : 0]->catalog));
  if (!request.required_checks.empty())
    Append(scenarios, required::MergingScenarios(projects[1]->repository.default_branch, settings));
  ASSIGN_OR_RETURN(auto plans, planner::PlanBothSides(projects, scenarios));
  request.before = std::move(plans[0]);
  request.after = std::move(plans[1]);
  request.broken = {projects[0]->library.Broken(), projects[1]->library.Broken()};
  request.definitions = diff::CompareDefinitions({projects[0]->library, *projects[0]->files},
                                                 {projects[1]->library, *projects[1]->files});
  std::unique_ptr<diff::Report> report = diff::Compare(std::move(request));
  report->caveats = Caveats(projects, *report);
  return report;
}

// Compares another repository with itself, with its calls to this one resolved to each side.
absl::StatusOr<std::unique_ptr<DiffResult>> DiffCaller(const std::string& name,
                                                       const Snapshot& snapshot,
                                                       const DiffResult& called,
                                                       const DiffOptions& own, Log& log) {
  if (!called.head.repository.name) {
    return absl::InvalidArgumentError(
        "--caller needs the name under which this repository is called; add --repository "
        "OWNER/NAME");
  }
  auto result = std::make_unique<DiffResult>();
  planner::LoadOptions options{
      .repository = name, .remotes = own.project.remotes, .fetcher = own.project.fetcher};
  ASSIGN_OR_RETURN(const auto catalog, RequireCatalog(snapshot, log));
  for (const auto side : {&DiffResult::head, &DiffResult::base}) {
    options.remotes.push_back({*called.head.repository.name, {.files = (called.*side).files}});
    ASSIGN_OR_RETURN((*result).*side, Load(snapshot, catalog, options, log));
    options.earlier = &result->head;
  }
  const Projects projects = {&result->base, &result->head};
  std::vector<plan::Scenario> scenarios = planner::OrdinaryScenarios(projects);
  Append(scenarios, planner::OpenScenarios(projects));
  ASSIGN_OR_RETURN(result->report, Compare(projects, std::move(scenarios), {}, {}));
  result->report->definitions.actions = diff::CompareActionsOf(
      *called.head.repository.name, *called.base.files, *called.head.files, result->head.library);
  if (std::ranges::none_of(result->head.remotes,
                           [&](const auto& it) { return it.second.files == called.head.files; }))
    log.Say(absl::StrCat(name, " calls no workflow of ", *called.head.repository.name));
  return result;
}

}  // namespace

absl::StatusOr<std::unique_ptr<DiffResult>> Diff(planner::Sides sides, DiffOptions options,
                                                 Log& log) {
  if ((options.history.since || options.history.until) && options.history.paths.empty())
    return absl::InvalidArgumentError("--since and --until need --history FILE");
  if (options.catalog && sides.base.catalog && sides.head.catalog)
    return absl::InvalidArgumentError("both sides are catalogs already; leave out --catalog");
  const bool same_catalog = options.catalog && !sides.base.catalog && !sides.head.catalog;
  for (Snapshot* side : {&sides.base, &sides.head}) {
    if (!side->catalog) side->catalog = options.catalog;
  }
  auto result = std::make_unique<DiffResult>();
  ASSIGN_OR_RETURN(std::optional<Diagnostic> catalog_error,
                   LoadSides(sides, options, *result, log));
  Machines machines(options.steps);
  machines.Equip(result->base, sides.base, log);
  machines.Equip(result->head, sides.head, log);

  const Projects projects = {&result->base, &result->head};
  ASSIGN_OR_RETURN(std::vector<plan::Scenario> scenarios,
                   ChooseScenarios(sides, projects, same_catalog, options));
  RETURN_IF_ERROR(CheckExpectations(options));
  plan::Scenario settings;
  RETURN_IF_ERROR(options.scenario.Refine(settings));
  ASSIGN_OR_RETURN(result->report, Compare(projects, std::move(scenarios), settings, options));
  result->report->repaired_catalog = std::move(catalog_error);
  Diagnostics causes;
  for (const diff::Omission& omission : result->report->omissions) {
    if (omission.kind != diff::Omission::Kind::kDidNotLoad) causes.Add(omission.cause);
  }
  log.Report(causes);
  for (const auto& [name, snapshot] : options.callers) {
    ASSIGN_OR_RETURN(result->callers.emplace_back(),
                     DiffCaller(name, snapshot, *result, options, log));
  }
  if (options.scenario.replay) {
    ASSIGN_OR_RETURN(result->replay,
                     Replay(projects, sides.base.git ? sides.base : sides.head, options.scenario));
  }
  if (!options.history.paths.empty()) {
    ASSIGN_OR_RETURN(result->forecast,
                     Forecast(projects, settings, *result->report,
                              result->replay ? &*result->replay : nullptr, options.history, log));
  }
  return result;
}

}  // namespace muster::api
