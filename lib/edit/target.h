// Finds the job that an edit is about, by the name of its check.

#ifndef MUSTER_LIB_EDIT_TARGET_H_
#define MUSTER_LIB_EDIT_TARGET_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/edit/request.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::edit {

// The job that a request names. The name of a call stands for all the jobs that it calls.
struct Target {
  bool Has(const plan::Job& other) const { return ids.contains(other.UnshardedId()); }

  std::string name;
  const plan::Job* job = nullptr;      // As it is in the first scenario that has it.
  size_t depth = 0;                    // How many of that job's levels all the jobs share.
  std::vector<const plan::Job*> jobs;  // In all scenarios. Several rows may have one name.
  absl::flat_hash_set<std::string> ids;
};

// A name that fits several jobs, or none, is InvalidArgument. One that could be a row of a matrix
// that is not known is FailedPrecondition.
absl::StatusOr<Target> FindTarget(std::span<const plan::Plan> plans, const Request& request);

// Returns the error that says what generates a matrix that is not known.
absl::Status GeneratedElsewhere(std::string_view name, std::span<const plan::Job* const> unknown,
                                bool is_certain);

}  // namespace muster::edit

#endif  // MUSTER_LIB_EDIT_TARGET_H_
