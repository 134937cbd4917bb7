#include "lib/api/cost_tool.h"

#include <array>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "lib/api/history_inputs.h"
#include "lib/api/inputs.h"
#include "lib/api/project_inputs.h"
#include "lib/api/trial_edit.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/patch.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/cost/advice.h"
#include "lib/cost/billing.h"
#include "lib/cost/cut.h"
#include "lib/cost/demo.h"
#include "lib/cost/ledger.h"
#include "lib/cost/report.h"
#include "lib/cost/savings.h"
#include "lib/cost/usage.h"
#include "lib/edit/target.h"
#include "lib/evaluate/contexts.h"
#include "lib/history/history.h"
#include "lib/history/usage_report.h"
#include "lib/host/file_io.h"
#include "lib/host/git.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/plan/ceiling.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"

namespace muster::api {
namespace {

absl::StatusOr<cost::Billed> ReadBill(const CostOptions& options, const cost::Ledger* ledger,
                                      std::string_view repository = "") {
  std::vector<std::vector<history::Charge>> files;
  for (const std::string& path : options.billing) {
    ASSIGN_OR_RETURN(const SourceFile file, ReadText(path));
    ASSIGN_OR_RETURN(files.emplace_back(), history::ReadUsageReport(file));
  }
  return cost::SumCharges(std::move(files), options.history.since, options.history.until, ledger,
                          repository);
}

absl::StatusOr<std::vector<std::string>> Dimensions(const cost::Ledger& ledger,
                                                    const std::vector<std::string>& asked) {
  std::vector<std::string> known = cost::Dimensions(ledger);
  std::vector<std::string> chosen;
  for (const std::string& given : asked) {
    if (!Contains(known, absl::AsciiStrToLower(given)))
      return Prefixed("--by", absl::InvalidArgumentError(UnknownName("grouping", given, known)));
    AppendUnique(chosen, absl::AsciiStrToLower(given));
  }
  if (!chosen.empty()) return chosen;
  constexpr std::array kUsual = {"workflow", "job",     "event", "runner",
                                 "model",    "backend", "flow",  "suite"};
  std::erase_if(known, [&](const std::string& by) { return !Contains(kUsual, by); });
  if (ledger.history.repositories.size() > 1) known.insert(known.begin(), "repository");
  return known;
}

// The server is that of the records' URLs, or else of the git remote, or else of this workflow run.
void FindServer(const Snapshot& snapshot, const history::History& history, cost::Site& site) {
  std::set<std::string> servers;
  for (const std::string& url : history.servers) servers.insert(ServerInUrl(url));
  if (servers.size() > 1) return;
  if (!servers.empty()) site.server = *servers.begin();
  if (snapshot.git) {
    site.revision = snapshot.git->Resolve(snapshot.revision.value_or("HEAD")).value_or("HEAD");
    if (site.server.empty()) site.server = ServerInUrl(snapshot.git->RemoteUrl());
  }
  if (site.server.empty()) site.server = ServerInUrl(Environment("GITHUB_SERVER_URL").value_or(""));
}

// Fills in the lines of each edit that the report advises, as `muster edit` would write them.
void WriteEdits(const Snapshot& snapshot, const CostOptions& options, CostResult& result) {
  std::vector<cost::Paste*> pastes;
  for (std::vector<cost::Advice>& all : result.report->advice) {
    for (cost::Advice& advice : all) {
      if (advice.paste) pastes.push_back(&*advice.paste);
    }
  }
  for (cost::Saving& saving : result.report->savings.found) pastes.push_back(&saving.paste);
  const Trial trial(snapshot, result.project,
                    {{.project = options.project, .settings = options.settings}});
  for (cost::Paste* paste : pastes) {
    if (!paste->request) continue;
    const absl::StatusOr<edit::Target> target = edit::FindTarget(result.plans, *paste->request);
    const absl::StatusOr<TriedEdit> found =
        target.ok() ? trial.FirstExact(*target, *paste->request, /*validates=*/false)
                    : target.status();
    if (!found.ok()) continue;
    paste->text = JoinMapped(found->changes, "", AddedLines);
    if (found->location.path().starts_with(kWorkflowFolder)) paste->location = found->location;
  }
}

absl::Status AddReport(const Snapshot& snapshot, const CostOptions& options, CostResult& result,
                       Log& log) {
  const evaluate::Repository& repository = result.project.repository;
  const std::string name = repository.name.value_or("");
  ASSIGN_OR_RETURN(const std::vector<catalog::RequiredCheck> required,
                   options.required.Checks(*result.project.catalog));
  cost::CutRequest cut{options.cut_percent, NamesOf(required)};
  if (options.demo && !cut.percent) cut.percent = cost::kDemoCutPercent;
  history::HistoryBuilder builder;
  if (options.demo) RETURN_IF_ERROR(cost::AddDemoHistory(result.plans, builder));
  ASSIGN_OR_RETURN(result.history, ReadHistory(options.history, log, std::move(builder)));
  if (!options.project.workflows.empty()) cost::KeepWorkflows(result.plans, *result.history);
  const cost::Ledger& ledger =
      result.ledger.emplace(*result.history, result.plans, *result.prices, name);
  ASSIGN_OR_RETURN(const std::vector<std::string> dimensions,
                   Dimensions(ledger, options.dimensions));
  cost::Report& report = result.report.emplace(
      cost::MakeReport(ledger, {result.plans, *result.prices, dimensions,
                                options.today.value_or(Today()), repository.default_branch, cut}));
  if (!options.billing.empty()) {
    ASSIGN_OR_RETURN(report.billed, ReadBill(options, &ledger, name));
  }
  report.synthetic = options.demo;
  WriteEdits(snapshot, options, result);
  const history::History& history = *result.history;
  report.site.repository = name.empty() && history.repositories.size() == 1
                               ? history.texts[*history.repositories.begin()]
                               : name;
  if (options.find_server && !options.demo) FindServer(snapshot, history, report.site);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<CostResult>> Cost(const Snapshot& snapshot,
                                                 const CostOptions& options, Log& log) {
  auto result = std::make_unique<CostResult>();
  ASSIGN_OR_RETURN(result->project, Load(snapshot, options.project, log));
  Machines machines(options.steps);
  machines.Equip(result->project, snapshot, log);
  const planner::Project& project = result->project;
  RETURN_IF_ERROR(planner::CheckWorkflowNames(options.project.workflows, std::array{&project}));
  plan::Scenario settings;
  RETURN_IF_ERROR(options.settings.Refine(settings));
  RETURN_IF_ERROR(planner::CheckSettings(std::array{&project}, settings));
  ASSIGN_OR_RETURN(result->plans,
                   planner::MakePlans(project, planner::RecordedScenarios(project, settings)));
  const Diagnostics problems = project.library.Problems();
  if (problems.has_errors()) log.Report(problems);

  log.Report(project.substitutions);
  result->prices.emplace(PricesOf(options.history, *project.catalog));
  if (options.demo || !options.history.paths.empty()) {
    RETURN_IF_ERROR(AddReport(snapshot, options, *result, log));
  } else if (!options.billing.empty()) {
    ASSIGN_OR_RETURN(result->billed, ReadBill(options, nullptr));
  } else {
    result->ceiling = plan::CeilingOf(result->plans);
  }
  return result;
}

}  // namespace muster::api
