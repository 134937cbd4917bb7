// The library call behind `diff`: what a change does to the jobs.

#ifndef MUSTER_LIB_API_DIFF_TOOL_H_
#define MUSTER_LIB_API_DIFF_TOOL_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/api/inputs.h"
#include "lib/api/project_inputs.h"
#include "lib/cost/forecast.h"
#include "lib/diff/replay.h"
#include "lib/diff/report.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"
#include "lib/planner/sides.h"

namespace muster::api {

struct DiffOptions {
  planner::LoadOptions project;
  std::optional<std::string> catalog;  // The catalog file of each side that has none.
  ScenarioOptions scenario;
  StepOptions steps;
  RequiredOptions required;
  HistoryOptions history;
  std::vector<std::string> expect_unchanged;  // Events to compare in all their scenarios.
  std::vector<std::pair<std::string, Snapshot>> callers;  // Other repositories, by OWNER/NAME.
};

struct DiffResult {
  planner::Project base;
  planner::Project head;
  std::unique_ptr<diff::Report> report;
  std::optional<diff::Replay> replay;
  std::optional<cost::Forecast> forecast;
  std::vector<std::unique_ptr<DiffResult>> callers;  // In the order of the options.
};

absl::StatusOr<std::unique_ptr<DiffResult>> Diff(planner::Sides sides, DiffOptions options,
                                                 Log& log);

}  // namespace muster::api

#endif  // MUSTER_LIB_API_DIFF_TOOL_H_
