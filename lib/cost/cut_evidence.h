// Collects what the runs of pull requests show of each job: its time, its failures and its needs.

#ifndef MUSTER_LIB_COST_CUT_EVIDENCE_H_
#define MUSTER_LIB_COST_CUT_EVIDENCE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/cost/attempts.h"
#include "lib/cost/cut_search.h"
#include "lib/cost/ledger.h"
#include "lib/cost/usage.h"
#include "lib/history/history.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// Returns the runs of pull requests by time, each with the jobs of all its attempts. With
// `any_event` it returns all runs.
std::vector<Attempt> PullRequestRuns(const Attempts& attempts, bool any_event);

// What some runs show. Jobs have the positions of their series. One more stands for all the planned
// jobs that have no history.
struct Sample {
  struct Presence {
    Usage usage;
    int64_t runs = 0;
    int64_t first = 0;  // The positions of its first and last run.
    int64_t last = 0;
    bool is_short = false;  // It usually passes as quickly as a gate.
  };

  Sample(std::span<const Attempt> some, const Ledger& ledger);

  // Returns whether the job has been absent for ten times its usual gap between runs.
  bool HasStopped(size_t job) const;

  int64_t runs = 0;
  int64_t seconds = 0;
  std::vector<const history::PastJob*> failing;  // A job of each failing run.
  std::vector<Candidate> jobs;                   // Without `needs` and `may_go`.
  std::vector<Presence> presence;

 private:
  void Add(const Attempt& run, std::vector<const history::PastJob*>& failures);
};

// How the jobs relate on pull requests, by the same positions.
struct JobTies {
  // Where the plans do not show a job, it is assumed to need those that always ended before it
  // began.
  JobTies(std::span<const Attempt> runs, const Ledger& ledger, std::span<const plan::Plan> plans);

  std::vector<bool>
      planned;  // Whether the workflows run it on pull requests, or are not available.
  std::vector<std::vector<size_t>> needs;

 private:
  void InferNeeds(std::span<const Attempt> runs, const Ledger& ledger);
  void AddPlan(const plan::Plan& plan, const Ledger& ledger);
};

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_CUT_EVIDENCE_H_
