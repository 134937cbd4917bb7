// The library call behind `jobs`: which jobs run, and why.

#ifndef MUSTER_LIB_API_JOBS_TOOL_H_
#define MUSTER_LIB_API_JOBS_TOOL_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/api/inputs.h"
#include "lib/api/project_inputs.h"
#include "lib/base/diagnostics.h"
#include "lib/host/snapshot.h"
#include "lib/plan/plan.h"
#include "lib/plan/replay.h"
#include "lib/planner/project.h"
#include "lib/planner/why.h"

namespace muster::api {

struct JobsOptions {
  planner::LoadOptions project;
  ScenarioOptions scenario;
  StepOptions steps;
  std::optional<std::string> why;  // Explain the jobs whose names contain this.
  bool with_target = false;        // For a pull request, plan its pull_request_target too.
  bool with_reasons = false;       // The plans say why each job runs or not.
};

struct JobsResult {
  planner::Project project;
  std::vector<plan::Plan> plans;
  std::vector<plan::Plan> of_target;  // The plan for pull_request_target, if any.
  std::optional<plan::Replay> replay;
  std::vector<planner::Answer> answers;
  Diagnostics problems;  // These are also sent to the log.
};

absl::StatusOr<std::unique_ptr<JobsResult>> Jobs(const Snapshot& snapshot, JobsOptions options,
                                                 Log& log);

}  // namespace muster::api

#endif  // MUSTER_LIB_API_JOBS_TOOL_H_
