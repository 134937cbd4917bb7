// Stands in for a repository on GitHub, with its real commits or with some that are made up for an
// event.

#ifndef MUSTER_LIB_SANDBOX_ORIGIN_H_
#define MUSTER_LIB_SANDBOX_ORIGIN_H_

#include <string>

#include "absl/status/statusor.h"
#include "lib/base/changes.h"
#include "lib/host/snapshot.h"
#include "lib/sandbox/store.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {

// The real commits behind the changes of --changed-since.
struct History {
  // Copies them to `folder`. Fails unless the clone is full and `tree` is that of its commit.
  static absl::StatusOr<History> Copy(const Snapshot& snapshot, const std::string& since,
                                      const Store& store, const Store::Tree& tree,
                                      const std::string& folder);

  std::string folder;
  std::string head;
  std::string base;
  std::string start;  // Where the head left the base.
  std::string author;
  steps::Variables tags;
  SharedChanges changes;
};

struct Origin {
  // Without a `history`, the base has no parent, so that a step which looks further back fails. The
  // changed files are modified in the first run and added in the second, as either may be true.
  // `may_have_more` says whether a push may have more than one commit.
  static absl::StatusOr<Origin> Make(const Store& store, const Store::Tree& tree,
                                     const History* history, const steps::EventInfo& event_info,
                                     bool may_have_more, const std::string& folder);

  // Returns a repository with just the objects that a checkout of depth 1 has beside the tree's.
  absl::StatusOr<std::string> Tip(const std::string& commit) const;

  // Gives it the branches of an event, and returns the files of a checkout's git folder, but for
  // its objects.
  steps::Variables Clone(const steps::EventInfo& event_info, const steps::Checkout& checkout) const;

  const std::string& CommitOf(const steps::Checkout& checkout) const {
    return checkout.at_head ? head : sha;
  }

  std::string folder;
  std::string tree;
  std::string base;
  std::string head;
  std::string sha;  // A pull request's merge, the base on pull_request_target, or the head.
  steps::Variables tags;
};

// Whether the event has a base, from which it changes files that are known.
bool HasBase(const steps::EventInfo& event_info);

// Returns a pull request's files as GitHub's API lists them, as far as they are known.
std::string PullRequestFiles(const Store::Tree& tree, const steps::EventInfo& event_info);

}  // namespace muster::sandbox

#endif  // MUSTER_LIB_SANDBOX_ORIGIN_H_
