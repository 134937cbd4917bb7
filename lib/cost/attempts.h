#ifndef MUSTER_LIB_COST_ATTEMPTS_H_
#define MUSTER_LIB_COST_ATTEMPTS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "lib/cost/ledger.h"
#include "lib/history/history.h"
#include "lib/history/records.h"

namespace muster::cost {

// A job that takes no longer than this only sums up the others.
inline constexpr int64_t kSummarySeconds = 30;

// The jobs of one attempt of a run.
struct Attempt {
  const history::PastJob& first() const { return *entries.front()->job; }
  // When its run was created or re-run, or else when its first job was.
  history::Time Start() const;
  bool TookTime() const;

  std::span<const Entry* const> entries;  // By time.
  const history::PastRun* run = nullptr;  // Null if there is no record of it.
};

// A ledger's jobs by run and attempt, in that order. Those that name no run are left out.
struct Attempts {
  explicit Attempts(const Ledger& jobs);
  Attempts(const Attempts&) = delete;
  Attempts& operator=(const Attempts&) = delete;
  ~Attempts() = default;

  // Any of its jobs tells the workflow and the repository.
  const Series& SeriesOf(const Attempt& attempt) const {
    return ledger.series[attempt.entries.front()->series];
  }

  const Ledger& ledger;
  std::vector<const Entry*> entries;
  std::vector<Attempt> all;
};

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_ATTEMPTS_H_
