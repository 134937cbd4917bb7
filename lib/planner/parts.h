#ifndef MUSTER_LIB_PLANNER_PARTS_H_
#define MUSTER_LIB_PLANNER_PARTS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "lib/base/file_tree.h"
#include "lib/evaluate/contexts.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {

// One workflow's part of a plan.
struct Part {
  size_t plan = 0;
  plan::SharedJobs jobs;
  plan::Run run;
};

// Counts jobs over all threads, so that they stop as soon as there are too many.
class Budget {
 public:
  void Spend(int64_t listed, int64_t evaluated) {
    listed_ += listed;
    evaluated_ += evaluated;
  }

  bool spent() const {
    return listed_ > plan::kMaxJobsListed || evaluated_ > plan::kMaxJobsEvaluated;
  }

  absl::Status status() const {
    if (!spent()) return absl::OkStatus();
    return absl::OutOfRangeError(
        absl::StrCat("these scenarios have more jobs than Muster plans at once; the limit is ",
                     plan::kMaxJobsListed, ", of which ", plan::kMaxJobsEvaluated,
                     " may differ. Narrow them with --workflow or --event"));
  }

 private:
  std::atomic<int64_t> listed_ = 0;
  std::atomic<int64_t> evaluated_ = 0;
};

// The scenarios that are about workflows, as opposed to a catalog's matrix.
struct Contexts {
  explicit Contexts(std::span<const plan::Scenario> scenarios);

  // The positions of those whose event, and cron if they have one, is among the workflow's
  // triggers.
  std::vector<size_t> Triggering(const workflow::Workflow& workflow) const;

  std::vector<std::optional<evaluate::ScenarioContexts>> by_position;
  std::vector<size_t> positions;
  std::map<std::pair<std::string, std::string>, std::vector<size_t>> by_event_and_cron;
};

// Evaluates one workflow in every scenario. Its steps read `files`.
std::vector<Part> PartsOf(const Project& project, const FileTree& files,
                          const workflow::Workflow& workflow, const Contexts& contexts,
                          const PlanOptions& options, plan::JobStore& store, Budget& budget);

}  // namespace muster::planner

#endif  // MUSTER_LIB_PLANNER_PARTS_H_
