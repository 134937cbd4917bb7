// Proposes jobs to take off pull requests, and measures which failing runs that would miss.

#ifndef MUSTER_LIB_COST_CUT_H_
#define MUSTER_LIB_COST_CUT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/cost/attempts.h"
#include "lib/cost/job_graph.h"
#include "lib/cost/ledger.h"
#include "lib/cost/usage.h"
#include "lib/history/history.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// So many failing runs are enough to judge by, and so many runs of a job.
inline constexpr int64_t kEnoughRuns = 10;

// What taking some jobs off some runs saves and misses. A run is failing if a job failed and did
// not pass on a later attempt, and missed if all such jobs are cut.
struct Tradeoff {
  double saved_percent = 0;
  int64_t runs = 0;
  int64_t failing_runs = 0;
  int64_t missed_runs = 0;
};

// A job, over the runs of pull requests.
struct CutJob {
  const Series* series = nullptr;
  Usage usage;
  int64_t failed_runs = 0;
  int64_t sole_failures = 0;

  // These are set only for a job that is proposed.
  std::vector<std::string> commands;
  // The other scenarios that run it, with false where that depends on unknowns. Without its
  // workflow they are the events on record, and absent if there is none.
  std::optional<std::map<std::string, bool>> elsewhere;
};

// A proposal. It has no jobs if there are too few failing runs.
struct Cut {
  // Why a job cannot go.
  enum class Reason { kRequired, kNeeded, kStopped, kMinor };

  double goal_percent = 0;
  Tradeoff effect;
  // The effect on the newer half of the runs of what the older half would have chosen.
  std::optional<Tradeoff> backtest;
  Usage usage;
  std::vector<CutJob> jobs;                     // The most costly first.
  std::vector<const history::PastJob*> missed;  // A job of each missed run, the latest first.
  std::vector<WaitChange> waits;
  std::map<Reason, std::vector<std::string>> kept;  // Set only if the goal is out of reach.
};

struct Cuts {
  bool knows_events = false;        // If not, all runs count as those of pull requests.
  bool knows_needs = false;         // If not, they are inferred from when jobs start.
  std::vector<CutJob> never_alone;  // Costly jobs that were never the only one to fail.
  // The effect of cutting one job after another: on the runs that gave the order, and in a
  // backtest.
  std::vector<Tradeoff> curve;
  std::vector<Tradeoff> backtest_curve;
  std::optional<Cut> proposal;
};

struct CutRequest {
  std::optional<double> percent;  // Of the runner time of pull requests.
  std::vector<std::string> required_checks;
};

Cuts FindCuts(const Attempts& attempts, std::span<const plan::Plan> plans,
              const CutRequest& request);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_CUT_H_
