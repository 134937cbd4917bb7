// The library call behind `cost`: where runner time and money go, and what could be saved.

#ifndef MUSTER_LIB_API_COST_TOOL_H_
#define MUSTER_LIB_API_COST_TOOL_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "lib/api/inputs.h"
#include "lib/api/project_inputs.h"
#include "lib/cost/billing.h"
#include "lib/cost/ledger.h"
#include "lib/cost/prices.h"
#include "lib/cost/report.h"
#include "lib/history/history.h"
#include "lib/host/snapshot.h"
#include "lib/plan/ceiling.h"
#include "lib/plan/plan.h"
#include "lib/planner/project.h"

namespace muster::api {

struct CostOptions {
  planner::LoadOptions project;
  ScenarioOptions settings;  // Only its context values and assumptions are used.
  StepOptions steps;
  HistoryOptions history;
  std::vector<std::string> billing;  // The paths of GitHub's usage reports.
  std::vector<std::string> dimensions;
  std::optional<double> cut_percent;
  RequiredOptions required;
  bool find_server = false;  // Whether to look for the web server, which may take calls of git.
  std::optional<absl::CivilDay> today;
  bool demo = false;  // Whether to use a synthetic history.
};

struct CostResult {
  planner::Project project;
  std::vector<plan::Plan> plans;
  std::optional<cost::Prices> prices;
  std::optional<history::History> history;
  std::optional<cost::Ledger> ledger;

  // Only one of these is set: the first that the inputs allow.
  std::optional<cost::Report> report;
  std::optional<cost::Billed> billed;
  std::optional<plan::Ceiling> ceiling;
};

absl::StatusOr<std::unique_ptr<CostResult>> Cost(const Snapshot& snapshot,
                                                 const CostOptions& options, Log& log);

}  // namespace muster::api

#endif  // MUSTER_LIB_API_COST_TOOL_H_
