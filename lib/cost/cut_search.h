// Searches for the set of jobs that saves enough time and misses the fewest failing runs.

#ifndef MUSTER_LIB_COST_CUT_SEARCH_H_
#define MUSTER_LIB_COST_CUT_SEARCH_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace muster::cost {

// What some runs show of a job. Jobs and failing runs are known by their positions.
struct Candidate {
  int64_t seconds = 0;
  std::vector<size_t> failures;  // The failing runs in which it failed.
  std::vector<size_t> needs;     // It stays unless all jobs that need it go.
  bool may_go = false;
};

// A set of jobs that are cut, with what that saves and misses. It points into the candidates.
class CutSearch {
 public:
  CutSearch(std::span<const Candidate> jobs, size_t failing_runs);

  // Cuts a job, or puts it back.
  void Flip(size_t job);

  int64_t saved() const { return saved_; }
  int64_t missed() const { return missed_; }
  bool Misses(size_t run) const { return runs_[run].left == 0; }
  // Returns the number of runs in which the job is the only one left to fail.
  int64_t SoleFailures(size_t job) const { return jobs_[job].sole_failures; }

  // Returns all jobs that can go, those that miss the least for their time first.
  std::vector<size_t> Order() const;

  // Returns jobs that save `goal` seconds, of which none is spare, or else all that can go. The
  // first try is greedy. Backtracking then finds the best set, unless it runs out of steps.
  std::vector<size_t> Choose(int64_t goal) const;

 private:
  struct JobState {
    bool cut = false;
    bool tried = false;  // All sets that add it to the present one have been searched.
    int64_t needed_by = 0;
    int64_t sole_failures = 0;
  };
  struct RunState {
    int64_t left = 0;  // How many of its failed jobs are kept.
    size_t rest = 0;   // The XOR of their positions, which is the job if one is left.
  };
  struct Progress;

  void Count(const RunState& run, int step);
  std::optional<size_t> Next(int64_t wanted) const;
  void Extend(int64_t available, Progress& progress);

  std::span<const Candidate> candidates_;
  std::vector<JobState> jobs_;
  std::vector<RunState> runs_;
  int64_t saved_ = 0;
  int64_t missed_ = 0;
};

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_CUT_SEARCH_H_
