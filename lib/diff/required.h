#ifndef MUSTER_LIB_DIFF_REQUIRED_H_
#define MUSTER_LIB_DIFF_REQUIRED_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/source.h"
#include "lib/catalog/facts.h"
#include "lib/coverage/merge_gate.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"

namespace muster::diff {

// A required check that reports less surely than it did.
struct Endangered {
  // Whether merges would wait for it. Otherwise that can no longer be told.
  bool blocks() const { return now != coverage::Reporting::Level::kUnknown; }

  std::string check;
  coverage::Gate gate = coverage::Gate::kPullRequest;
  coverage::Reporting::Level now = coverage::Reporting::Level::kNever;
  Location was_at;
  std::optional<coverage::Obstacle> obstacle;
  std::vector<std::string> new_names;  // What the job that reported it is called now.
};

// A check that did not report before either is none of the change's doing.
absl::StatusOr<std::vector<Endangered>> FindEndangered(
    const planner::Project& base, const planner::Project& head,
    std::span<const catalog::RequiredCheck> checks, const plan::Scenario& settings);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_REQUIRED_H_
