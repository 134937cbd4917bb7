#ifndef MUSTER_LIB_DIFF_REQUIRED_H_
#define MUSTER_LIB_DIFF_REQUIRED_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/catalog/facts.h"
#include "lib/required/merge_gate.h"

namespace muster::diff {

// A required check that reports less surely than it did.
struct Endangered {
  // Whether merges would wait for it. Otherwise that can no longer be told.
  bool blocks() const { return now != required::Reporting::Level::kUnknown; }

  std::string check;
  required::Gate gate = required::Gate::kPullRequest;
  required::Reporting::Level now = required::Reporting::Level::kNever;
  Location was_at;
  std::optional<required::Obstacle> obstacle;
  std::vector<std::string> new_names;  // What the job that reported it is called now.
};

// A required check that no longer waits for jobs which still run, so they can fail and merge.
struct LoosenedGate {
  std::string check;
  std::vector<std::string> jobs;
  Location location;
};

// A check that did not report before either is none of the change's doing.
std::vector<Endangered> FindEndangered(const required::MergeGates& before,
                                       const required::MergeGates& after,
                                       std::span<const catalog::RequiredCheck> checks);

// It leaves out a job that another of the checks still covers.
std::vector<LoosenedGate> FindLoosened(const required::MergeGates& before,
                                       const required::MergeGates& after,
                                       std::span<const catalog::RequiredCheck> checks);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_REQUIRED_H_
