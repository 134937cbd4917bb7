// Judges an edit by its diff: whether it changes what was meant, and nothing else. An error is
// FailedPrecondition, and its message continues a sentence about the edit, as in "would also remove
// x".

#ifndef MUSTER_LIB_EDIT_VERDICT_H_
#define MUSTER_LIB_EDIT_VERDICT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "lib/diff/report.h"
#include "lib/edit/request.h"
#include "lib/edit/target.h"

namespace muster::edit {

// Fails if a workflow would break, or a required check would be lost or wait for less.
absl::Status CheckHarmless(const diff::Report& report);

// Fails unless the target is gone, or has its timeout, and all other jobs are as they were.
absl::Status CheckEdit(const diff::Report& report, const Target& target, const Request& request);

// What the author of an edit should know, although no other job changes.
struct Cautions {
  std::vector<std::string> see_it_skipped;  // Jobs that need the target, and run without it.
  std::optional<int> runner_limit;          // In minutes, if it is below the new timeout.
};
Cautions CautionsOf(const diff::Report& report, const Target& target, const Request& request);

// Fails if the jobs change in a way that is not among a fix's `effects`.
absl::Status CheckFix(const diff::Report& report, int effects);

// Whether a job is added, removed or renamed.
bool ChangesTheListOfJobs(const diff::Report& report);

}  // namespace muster::edit

#endif  // MUSTER_LIB_EDIT_VERDICT_H_
