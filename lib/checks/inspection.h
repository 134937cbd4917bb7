#ifndef MUSTER_LIB_CHECKS_INSPECTION_H_
#define MUSTER_LIB_CHECKS_INSPECTION_H_

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/facts.h"
#include "lib/catalog/upkeep.h"
#include "lib/catalog/usage.h"
#include "lib/checks/matrix_index.h"
#include "lib/checks/written_jobs.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/feeds.h"
#include "lib/planner/project.h"
#include "lib/required/merge_gate.h"

namespace muster::checks {

// What the user asks to have validated.
struct Request {
  const catalog::Catalog& catalog() const { return *project.catalog; }

  const planner::Project& project;
  Diagnostics catalog_problems;
  std::vector<catalog::RequiredCheck> required_checks;
  plan::Scenario settings;  // Context values and assumptions for every scenario.
  absl::CivilDay today;
  bool narrowed = false;  // To some of the workflows.
};

// That, and all that checks share, worked out once.
struct Inspection : Request {
  static absl::StatusOr<std::unique_ptr<Inspection>> Of(Request request);

  // Whether every workflow of the repository could be evaluated. A blank file holds none.
  bool is_whole() const {
    return !narrowed && std::ranges::none_of(project.library.roots(), [](const auto* it) {
      return it->is_refused() && !it->is_blank();
    });
  }
  bool IsRequired(const plan::Job& job) const {
    return FindByName(required_checks, job.name) != nullptr;
  }

  bool IsRemote(const Location& location) const { return remote_files.contains(location.path()); }

  // Ordinary scenarios, the catalog's matrices, and then open ones, which back any claim of
  // "never".
  std::vector<plan::Plan> plans;
  plan::SharedJobs jobs;              // Of those plans, and each once however many share it.
  std::optional<plan::Plan> labeled;  // With a label that means nothing, if any workflow listens.
  MatrixIndex matrices;
  WrittenJobs written;
  catalog::Usage usage;
  std::vector<planner::FeedFault> feed_faults;
  std::optional<required::MergeGates> gates;  // If any check is required.
  absl::flat_hash_set<std::string> remote_files;
  absl::flat_hash_set<const catalog::Waiver*> used_waivers;  // Filled before the last checks.
  Diagnostics ignore_problems;                               // So is this.
};

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_INSPECTION_H_
