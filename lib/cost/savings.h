// Finds runner time that an edit could save: hangs, flaky jobs, duplicate and outdated runs.

#ifndef MUSTER_LIB_COST_SAVINGS_H_
#define MUSTER_LIB_COST_SAVINGS_H_

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "lib/cost/advice.h"
#include "lib/cost/attempts.h"
#include "lib/cost/ledger.h"
#include "lib/cost/timeouts.h"
#include "lib/cost/usage.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// Runner time that one edit would have saved.
struct Saving {
  enum class Kind { kHangs, kNotCancelled, kDuplicate, kFlaky };

  Kind kind = Kind::kHangs;
  const Series* series = nullptr;  // The job, or for a whole workflow any of its jobs.
  Usage usage;
  int64_t runs = 0;
  int64_t latest_run = 0;  // Its id, or zero.
  int limit_minutes = 0;   // The timeout to propose for a job that hangs.
  int64_t longest_success = 0;
  Paste paste;

  bool is_of_job() const { return kind == Kind::kHangs || kind == Kind::kFlaky; }
};

struct Savings {
  // The largest comes first. No time counts twice, and jobs that never finish are left out.
  std::vector<Saving> found;
  // For each kind, the number of jobs whose records lack the fields needed to detect it.
  std::map<Saving::Kind, int64_t> unknown;
};

Savings FindSavings(const Attempts& attempts, const Timeouts& timeouts,
                    std::span<const plan::Plan> plans, const std::string& default_branch);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_SAVINGS_H_
