#include "lib/checks/inspection.h"

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/catalog/upkeep.h"
#include "lib/catalog/usage.h"
#include "lib/checks/matrix_index.h"
#include "lib/host/snapshot.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/feeds.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "lib/required/merge_gate.h"
#include "lib/workflow/library.h"

namespace muster::checks {
namespace {

plan::SharedJobs DistinctJobs(std::span<const plan::Plan> plans) {
  plan::SharedJobs jobs;
  absl::flat_hash_set<const plan::Job*> seen;
  for (const plan::Plan& plan : plans) {
    for (const plan::Job& job : plan.jobs) {
      if (seen.insert(&job).second) jobs.emplace_back(job);
    }
  }
  return jobs;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Inspection>> Inspection::Of(Request request) {
  auto inspection = std::make_unique<Inspection>(Inspection{std::move(request)});
  const planner::Project& project = inspection->project;
  for (const catalog::Registry& registry : project.catalog->upkeep.registries) {
    if (absl::Status read = project.files->Read(registry.file).status(); absl::IsDataLoss(read))
      return read;
  }
  inspection->usage = catalog::UsageOf(*project.catalog);

  inspection->feed_faults = planner::FindFeedFaults(project);
  const std::array projects = {&project};
  std::vector<plan::Scenario> scenarios = planner::OrdinaryScenarios(projects);
  if (inspection->usage.complete && inspection->usage.most_jobs <= plan::kMaxJobsPerRun) {
    ASSIGN_OR_RETURN(const std::vector<plan::Scenario> of_matrices,
                     planner::MatrixScenarios(projects, {}));
    Append(scenarios, of_matrices);
  }
  Append(scenarios, planner::OpenScenarios(projects));
  const bool listens_to_labels = std::ranges::any_of(project.library.Usable(), [](const auto* it) {
    const workflow::Trigger* trigger = it->On(plan::kPullRequest);
    return trigger != nullptr && Contains(trigger->types, "labeled");
  });
  if (listens_to_labels)
    scenarios.push_back({.name = "pull_request labeled",
                         .event = std::string(plan::kPullRequest),
                         .activity_type = "labeled",
                         .labels = {"any other"}});
  for (plan::Scenario& scenario : scenarios) plan::AddSettings(inspection->settings, scenario);
  const bool has_gates = !inspection->required_checks.empty() && !inspection->narrowed;
  if (has_gates)
    Append(scenarios,
           required::MergingScenarios(project.repository.default_branch, inspection->settings));
  ASSIGN_OR_RETURN(inspection->plans, planner::MakePlans(project, scenarios));
  if (has_gates) inspection->gates.emplace(inspection->plans);
  if (listens_to_labels) {
    inspection->labeled = std::move(inspection->plans.back());
    inspection->plans.pop_back();
  }
  inspection->jobs = DistinctJobs(inspection->plans);
  inspection->written = WrittenJobs(project.library.Usable());
  inspection->matrices = MatrixIndex(inspection->plans);
  for (const workflow::Library::File& file : project.library.files()) {
    if (!file.path.starts_with(kWorkflowFolder)) inspection->remote_files.insert(file.path);
  }
  return inspection;
}

}  // namespace muster::checks
