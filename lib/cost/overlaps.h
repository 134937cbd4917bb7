#ifndef MUSTER_LIB_COST_OVERLAPS_H_
#define MUSTER_LIB_COST_OVERLAPS_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/cost/attempts.h"
#include "lib/history/history.h"
#include "lib/history/records.h"

namespace muster::cost {

// Runs that another run makes needless. None is on a default branch, where every commit counts.
class Overlaps {
 public:
  Overlaps(const Attempts& attempts, std::string default_branch);

  // Push runs of a commit that a pull request of their branch tests too.
  std::vector<const Attempt*> Duplicates() const;
  // Those that went on after a newer run of their branch and fork, with when that was created.
  std::vector<std::pair<const Attempt*, history::Time>> Overtaken() const;

  // Whether a run's record tells its branch and its fork. It may be null.
  bool KnowsLane(const history::PastRun* run) const;
  const std::string& DefaultBranchOf(const history::PastJob& job) const;

 private:
  std::string_view EventOf(const history::PastRun& run) const { return texts_[run.event]; }
  bool IsOfTopic(const Attempt& attempt) const;

  const Attempts& attempts_;
  const history::Texts& texts_;
  std::string default_branch_;
  // By repository. Only its default branch has scheduled runs.
  absl::flat_hash_map<history::Texts::Id, history::Texts::Id> scheduled_;
};

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_OVERLAPS_H_
