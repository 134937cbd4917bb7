#include "lib/cost/cut_search.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace muster::cost {
namespace {

constexpr size_t kJobs = 9;
constexpr size_t kRuns = 14;

std::vector<Candidate> RandomJobs(std::mt19937& random) {
  std::vector<Candidate> jobs(kJobs);
  for (size_t job = 0; job < kJobs; ++job) {
    jobs[job] = {.seconds = static_cast<int64_t>(1 + random() % 50), .may_go = random() % 8 != 0};
    if (job > 0 && random() % 4 == 0) jobs[job].needs = {random() % job};
  }
  for (size_t run = 0; run < kRuns; ++run) {
    const size_t first = random() % kJobs;
    for (size_t job = 0; job < kJobs; ++job) {
      if (job == first || random() % 6 == 0) jobs[job].failures.push_back(run);
    }
  }
  return jobs;
}

struct Effect {
  int64_t saved = 0;
  int64_t missed = 0;
};

// Returns the effect of cutting the jobs whose bits are set, unless that is not allowed.
std::optional<Effect> EffectOf(const std::vector<Candidate>& jobs, size_t set) {
  const auto is_cut = [&](size_t job) { return (set >> job & 1) != 0; };
  int64_t saved = 0;
  std::vector<bool> caught(kRuns);
  for (size_t job = 0; job < kJobs; ++job) {
    if (is_cut(job) ? !jobs[job].may_go : std::ranges::any_of(jobs[job].needs, is_cut))
      return std::nullopt;
    if (is_cut(job)) {
      saved += jobs[job].seconds;
    } else {
      for (const size_t run : jobs[job].failures) caught[run] = true;
    }
  }
  return Effect{saved, std::ranges::count(caught, false)};
}

// Returns the part of the goal that is in reach, and the fewest runs that are missed for it.
Effect BestOfAllSets(const std::vector<Candidate>& jobs, int64_t goal) {
  Effect best;
  for (size_t set = 0; set < size_t{1} << kJobs; ++set) {
    const Effect effect = EffectOf(jobs, set).value_or(Effect());
    const int64_t saved = std::min(effect.saved, goal);
    if (saved > best.saved || (saved == best.saved && effect.missed < best.missed))
      best = {saved, effect.missed};
  }
  return best;
}

TEST(CutSearch, MissesAsFewAsTheBestOfAllSetsAndCutsNoSpareJob) {
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const std::vector<Candidate> jobs = RandomJobs(random);
    const auto goal = static_cast<int64_t>(1 + random() % 200);
    const Effect best = BestOfAllSets(jobs, goal);
    const std::vector<size_t> chosen = CutSearch(jobs, kRuns).Choose(goal);
    size_t set = 0;
    for (const size_t job : chosen) set |= size_t{1} << job;
    EXPECT_GE(EffectOf(jobs, set).value().saved, best.saved);
    EXPECT_EQ(EffectOf(jobs, set).value().missed, best.missed);
    for (const size_t job : chosen)
      EXPECT_LT(EffectOf(jobs, set ^ size_t{1} << job).value_or(Effect()).saved, best.saved);
  }
}

}  // namespace
}  // namespace muster::cost
