// Finds how two versions of a job, or of a workflow run, differ.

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
    kList,     // Its needs, or its run's inputs or upstream workflows.
    kSetting,  // Such as its concurrency group.
  };

  bool is_of_condition() const { return aspect == Aspect::kCondition || aspect == Aspect::kStatus; }

  // Returns a text that is equal for edits that read the same.
  std::string Signature() const;

  Aspect aspect = Aspect::kName;
  std::string subject;  // What changed, such as "timeout" or "matrix.os".
  std::optional<std::string> before;
  std::optional<std::string> after;

  // The list items or condition terms that were added and removed. If both are empty for a
  // condition, the same terms are combined differently.
  std::vector<std::string> added_items;
  std::vector<std::string> removed_items;

  // Where the new value and the old one are written, if that is known.
  Location location;
  Location was_at;
  bool of_run = false;  // The edit is to the workflow, and so affects all its jobs.
};

// Returns no edits if plans cannot tell the two apart. The order of labels and terms is ignored.
std::vector<Edit> EditsBetween(const plan::Job& before, const plan::Job& after);

// Returns the `items` that are not in `others`.
std::vector<std::string> Missing(std::span<const std::string> items,
                                 std::span<const std::string> others);

// Appends the edits to what a job waits for and to how it runs.
void AddGraphEdits(const plan::Job& before, const plan::Job& after, std::vector<Edit>& edits);

// Returns the edits to a workflow run, which apply to each of its jobs.
std::vector<Edit> EditsBetween(const plan::Run& before, const plan::Run& after);

// Returns the upstream workflows of `run` that match none of `other` by file or by name.
std::vector<plan::UpstreamWorkflow> UpstreamsOnlyOf(const plan::Run& run, const plan::Run& other);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_EDITS_H_
