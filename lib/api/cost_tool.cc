#include "lib/api/cost_tool.h"

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "lib/api/inputs.h"
#include "lib/api/project_inputs.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cost/billing.h"
#include "lib/cost/demo.h"
#include "lib/cost/ledger.h"
#include "lib/cost/report.h"
#include "lib/cost/usage.h"
#include "lib/evaluate/contexts.h"
#include "lib/history/history.h"
#include "lib/history/usage_report.h"
#include "lib/host/file_io.h"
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

absl::Status AddReport(const CostOptions& options, CostResult& result) {
  const evaluate::Repository& repository = result.project.repository;
  const std::string name = repository.name.value_or("");
  history::HistoryBuilder builder;
  if (options.demo) RETURN_IF_ERROR(cost::AddDemoHistory(result.plans, builder));
  ASSIGN_OR_RETURN(result.history, ReadHistory(options.history, std::move(builder)));
  if (!options.project.workflows.empty()) cost::KeepWorkflows(result.plans, *result.history);
  const cost::Ledger& ledger =
      result.ledger.emplace(*result.history, result.plans, *result.prices, name);
  ASSIGN_OR_RETURN(const std::vector<std::string> dimensions,
                   Dimensions(ledger, options.dimensions));
  cost::Report& report = result.report.emplace(
      cost::MakeReport(ledger, {result.plans, *result.prices, dimensions,
                                options.today.value_or(Today()), repository.default_branch}));
  if (!options.billing.empty()) {
    ASSIGN_OR_RETURN(report.billed, ReadBill(options, &ledger, name));
  }
  report.synthetic = options.demo;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<CostResult>> Cost(const Snapshot& snapshot,
                                                 const CostOptions& options, Log& log) {
  auto result = std::make_unique<CostResult>();
  ASSIGN_OR_RETURN(result->project, Load(snapshot, options.project, log));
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
    RETURN_IF_ERROR(AddReport(options, *result));
  } else if (!options.billing.empty()) {
    ASSIGN_OR_RETURN(result->billed, ReadBill(options, nullptr));
  } else {
    result->ceiling = plan::CeilingOf(result->plans);
  }
  return result;
}

absl::StatusOr<history::History> ReadHistory(const HistoryOptions& options,
                                             history::HistoryBuilder builder) {
  if (options.since && options.until && *options.until <= *options.since)
    return absl::InvalidArgumentError("--until is exclusive, so it must come after --since");
  for (const std::string& path : options.paths)
    RETURN_IF_ERROR(history::ReadRecords(path, builder));
  return std::move(builder).Finish(options.since, options.until);
}

}  // namespace muster::api
