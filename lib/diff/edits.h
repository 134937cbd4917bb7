#ifndef MUSTER_LIB_DIFF_EDITS_H_
#define MUSTER_LIB_DIFF_EDITS_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::diff {

// One way in which a job differs from what it was.
struct Edit {
  enum class Aspect {
    kName,
    kShards,
    kRunner,
    kTimeout,
    kMatrix,
    kStatus,
    kCondition,
    kUnevaluated,
    kPlace,    // Its workflow or its id.
    kList,     // Its needs, or its run's inputs or leaders.
    kSetting,  // Such as its concurrency group.
  };

  bool is_of_condition() const { return aspect == Aspect::kCondition || aspect == Aspect::kStatus; }

  // Equal for edits that read the same.
  std::string Signature() const;

  Aspect aspect = Aspect::kName;
  std::string subject;  // What changed, such as "timeout" or "matrix.os".
  std::optional<std::string> before;
  std::optional<std::string> after;

  // The items of a list, or the terms of a condition. If both are empty, the same terms are joined
  // differently.
  std::vector<std::string> added_items;
  std::vector<std::string> removed_items;

  Location location;    // Of the new value, where that is known.
  bool of_run = false;  // It is the workflow's own, and so touches all its jobs.
};

// Empty if the two are alike in all that a plan knows. The order of labels and terms does not
// count.
std::vector<Edit> EditsBetween(const plan::Job& before, const plan::Job& after);

// Those of `items` that `others` lacks.
std::vector<std::string> Missing(std::span<const std::string> items,
                                 std::span<const std::string> others);

// Appends the edits to what a job waits for and to how it runs.
void AddGraphEdits(const plan::Job& before, const plan::Job& after, std::vector<Edit>& edits);

// The edits to a run, which hold for each of its jobs.
std::vector<Edit> EditsBetween(const plan::Run& before, const plan::Run& after);

// The leaders of `run` that `other` lacks. One whose file or name is kept is the same.
std::vector<plan::UpstreamWorkflow> UpstreamsOnlyOf(const plan::Run& run, const plan::Run& other);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_EDITS_H_
