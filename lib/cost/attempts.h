// Groups jobs by run attempt, to find redundant runs and how long people wait for a workflow.

#ifndef MUSTER_LIB_COST_ATTEMPTS_H_
#define MUSTER_LIB_COST_ATTEMPTS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/cost/ledger.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/plan/scenario.h"

namespace muster::cost {

// A job that takes no longer than this is assumed to be a gate, which only sums up other jobs.
inline constexpr int64_t kSummarySeconds = 30;

// The jobs of one attempt of a run.
struct Attempt {
  const history::PastJob& first() const { return *entries.front()->job; }
  // Returns when its run was created or re-run, or else when its first job was.
  history::Time Start() const;
  bool TookTime() const;
  // Returns the time from its start to the end of its last job.
  int64_t Wait() const;
  // Returns whether one of its jobs looks like a gate that failed only because an earlier job did.
  bool IsFailedGate(const Entry& entry) const;

  std::span<const Entry* const> entries;  // By time.
  const history::PastRun* run = nullptr;  // Null if there is no record of it.
};

// A ledger's jobs by run and attempt, in that order. Those that name no run are left out.
struct Attempts {
  explicit Attempts(const Ledger& jobs);
  Attempts(const Attempts&) = delete;
  Attempts& operator=(const Attempts&) = delete;
  ~Attempts() = default;

  // Returns the series of one of the attempt's jobs, which names the workflow and the repository.
  const Series& SeriesOf(const Attempt& attempt) const {
    return ledger.series[attempt.entries.front()->series];
  }

  // Returns the runs that passed at their first attempt, and whose jobs are all on record.
  std::vector<const Attempt*> Passed() const;

  const Ledger& ledger;
  std::vector<const Entry*> entries;
  std::vector<Attempt> all;
};

// Returns whether a run of this event may belong to the scenario. A run's record has one `ref` for
// a branch or a tag, and none for a pull request's base.
bool FitsScenario(const plan::Scenario& scenario, std::string_view event, const std::string& ref,
                  const std::string& default_branch);

// Finds runs that another run makes redundant. It skips default branches, where every commit
// counts.
class Overlaps {
 public:
  Overlaps(const Attempts& attempts, std::string default_branch);

  // Returns push runs of a commit that a pull request of their branch tests too.
  std::vector<const Attempt*> Duplicates() const;
  // Returns attempts that ran on after a newer run of their branch was created, each with that
  // time.
  std::vector<std::pair<const Attempt*, history::Time>> Overtaken() const;

  // Returns whether a run's record names its branch and its fork. `run` may be null.
  bool KnowsBranchAndFork(const history::PastRun* run) const;
  const std::string& DefaultBranchOf(const history::PastJob& job) const;

 private:
  std::string_view EventOf(const history::PastRun& run) const { return texts_[run.event]; }
  bool IsOnTopicBranch(const Attempt& attempt) const;

  const Attempts& attempts_;
  const history::Texts& texts_;
  std::string default_branch_;
  // Each repository's default branch, known because only that branch has scheduled runs.
  absl::flat_hash_map<history::Texts::Id, history::Texts::Id> scheduled_;
};

// A job that is the last to finish in some runs.
struct LastJob {
  std::string name;
  int64_t runs = 0;
  std::optional<int64_t> median_lead;  // Over the job before it. Absent if it is always alone.
};

// How long a workflow takes on an event, over the runs that passed at their first attempt.
struct Wait {
  std::string repository;
  std::string workflow;
  std::string event;  // Empty if the records do not say.
  int64_t runs = 0;
  int64_t median = 0;
  int64_t p90 = 0;
  std::vector<LastJob> last;  // The most frequent first.
};

// Returns the waits, with the largest total waiting time first.
std::vector<Wait> FindWaits(const Attempts& attempts);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_ATTEMPTS_H_
