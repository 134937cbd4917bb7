#include "lib/cost/cut_search.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace muster::cost {

struct CutSearch::Progress {
  int64_t goal = 0;
  int64_t steps_left = 5'000'000;  // The search takes exponential time at worst.
  int64_t fewest_missed = INT64_MAX;
  std::vector<size_t> chosen;
  std::vector<size_t> best;
};

CutSearch::CutSearch(std::span<const Candidate> jobs, size_t failing_runs)
    : candidates_(jobs),
      jobs_(jobs.size(), {.cut = true}),
      runs_(failing_runs),
      missed_(std::ssize(runs_)) {
  for (size_t job = 0; job < jobs.size(); ++job) Flip(job);
  saved_ = 0;
}

void CutSearch::Count(const RunState& run, int step) {
  if (run.left == 0) missed_ += step;
  if (run.left == 1) jobs_[run.rest].sole_failures += step;
}

void CutSearch::Flip(size_t job) {
  jobs_[job].cut = !jobs_[job].cut;
  const int step = jobs_[job].cut ? -1 : 1;
  saved_ -= step * candidates_[job].seconds;
  for (const size_t need : candidates_[job].needs) jobs_[need].needed_by += step;
  for (const size_t failure : candidates_[job].failures) {
    RunState& run = runs_[failure];
    Count(run, -1);
    run = {run.left + step, run.rest ^ job};
    Count(run, 1);
  }
}

// Time beyond what is `wanted` is worth no risk. Among jobs that miss nothing, one that seldom
// fails is the least likely to be missed in the future.
std::optional<size_t> CutSearch::Next(int64_t wanted) const {
  std::optional<size_t> best;
  std::tuple<double, double, int64_t> least;
  for (size_t job = 0; job < jobs_.size(); ++job) {
    const Candidate& it = candidates_[job];
    const JobState& state = jobs_[job];
    if (!it.may_go || state.cut || state.tried || state.needed_by > 0) continue;
    const auto gain = static_cast<double>(std::min(it.seconds, wanted));
    const std::tuple risk(static_cast<double>(state.sole_failures) / gain,
                          static_cast<double>(it.failures.size() + 1) / gain, -it.seconds);
    if (!best || risk < least) std::tie(best, least) = std::pair(job, risk);
  }
  return best;
}

std::vector<size_t> CutSearch::Order() const {
  CutSearch search = *this;
  std::vector<size_t> order;
  while (const std::optional<size_t> job = search.Next(INT64_MAX))
    search.Flip(order.emplace_back(*job));
  return order;
}

// `available` is the time of the jobs that may still be added.
void CutSearch::Extend(int64_t available, Progress& progress) {
  if (saved_ >= progress.goal) {
    progress.best = progress.chosen;
    progress.fewest_missed = missed_;
    return;
  }
  std::vector<size_t> tried;
  while (missed_ < progress.fewest_missed && saved_ + available >= progress.goal &&
         (progress.best.empty() || progress.steps_left > 0)) {
    const std::optional<size_t> job = Next(progress.goal - saved_);
    if (!job) break;
    progress.steps_left -= std::ssize(jobs_) + std::ssize(candidates_[*job].failures);
    available -= candidates_[*job].seconds;
    Flip(progress.chosen.emplace_back(*job));
    if (missed_ < progress.fewest_missed) Extend(available, progress);
    Flip(*job);
    progress.chosen.pop_back();
    jobs_[tried.emplace_back(*job)].tried = true;
  }
  for (const size_t job : tried) jobs_[job].tried = false;
}

std::vector<size_t> CutSearch::Choose(int64_t goal) const {
  int64_t available = 0;
  for (const size_t job : Order()) available += candidates_[job].seconds;
  Progress progress{std::min(goal, available)};
  CutSearch search = *this;
  search.Extend(available, progress);
  for (const size_t job : progress.best) search.Flip(job);
  // A later, larger job can make an earlier one spare.
  const auto is_cut = [&](size_t job) { return search.jobs_[job].cut; };
  for (const size_t job : std::views::reverse(progress.best)) {
    if (search.saved_ - candidates_[job].seconds >= progress.goal &&
        std::ranges::none_of(candidates_[job].needs, is_cut))
      search.Flip(job);
  }
  std::erase_if(progress.best, std::not_fn(is_cut));
  return progress.best;
}

}  // namespace muster::cost
