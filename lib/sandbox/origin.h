#ifndef MUSTER_LIB_SANDBOX_ORIGIN_H_
#define MUSTER_LIB_SANDBOX_ORIGIN_H_

#include <string>

#include "absl/status/statusor.h"
#include "lib/sandbox/store.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

// A stand-in for the repository on GitHub: a store's tree, with a history made up for an occasion.
// The changed files are modified in it, and added the second time, since nobody said which.
struct Origin {
  static absl::StatusOr<Origin> Make(const Store& store, const steps::Occasion& occasion,
                                     const std::string& folder);

  std::string folder;
  std::string base;
  std::string head;
  std::string sha;  // A pull request's merge, the base on pull_request_target, or the head.
};

// Whether comparing its commits gives the files that the event changes.
bool ShowsChanges(const steps::Occasion& occasion);

// The pull request's, or an empty string if its files are not known.
std::string NumberOf(const steps::Occasion& occasion);

// GitHub's list of a pull request's files, as far as it is known.
std::string PullRequestFiles(const Store& store, const steps::Occasion& occasion);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_ORIGIN_H_
