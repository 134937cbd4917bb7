#include "lib/cost/timeouts.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/base/containers.h"
#include "lib/cost/ledger.h"
#include "lib/cost/usage.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/plan/limits.h"

namespace muster::cost {
namespace {

using history::Cause;
using history::PastJob;
using history::Result;
using history::Time;

// How long a cancel takes to end a job.
constexpr Time kCancelDelay = 120;
// Short cancelled jobs often have the same duration by chance.
constexpr int64_t kShortestInferredLimit = 300;
constexpr int64_t kShortestAgainstKnownLimit = 1800;
constexpr size_t kFewestRepeats = 3;

bool IsUnexplained(const Entry& entry) {
  return entry.job->result == Result::kCancelled && entry.job->ran() &&
         entry.cause == Cause::kUnknown;
}

bool EndsSoonAfter(const PastJob& job, std::span<const Time> sorted_times) {
  const auto next = std::ranges::lower_bound(
      sorted_times, std::max(job.completed - kCancelDelay, job.started + 1));
  return next != sorted_times.end() && *next <= job.completed;
}

void FindSuperseded(Ledger& ledger) {
  // A workflow, a branch and the repository that it is in.
  using Lane = std::tuple<std::string_view, history::Texts::Id, history::Texts::Id>;
  const auto lane_of = [&](const Entry& entry) -> Lane {
    const history::PastRun* run = ledger.history.RunOf(*entry.job);
    return {
        ledger.series[entry.series].workflow, ledger.history.BranchOf(*entry.job),
        run != nullptr && run->head_repository != 0 ? run->head_repository : entry.job->repository};
  };
  absl::flat_hash_map<Lane, std::vector<Time>> starts;
  absl::flat_hash_set<int64_t> seen;
  for (const Entry& entry : ledger.entries) {
    if (entry.job->run_id == 0 || !seen.insert(entry.job->run_id).second) continue;
    const history::PastRun* run = ledger.history.RunOf(*entry.job);
    starts[lane_of(entry)].push_back(run != nullptr && run->created != 0 ? run->created
                                                                         : entry.job->created);
  }
  for (auto& [lane, times] : starts) std::ranges::sort(times);
  for (Entry& entry : ledger.entries) {
    if (IsUnexplained(entry) && std::get<1>(lane_of(entry)) != 0 &&
        EndsSoonAfter(*entry.job, starts[lane_of(entry)]))
      entry.cause = Cause::kSuperseded;
  }
}

void FindFailFast(Ledger& ledger) {
  const auto matrix_of = [&](const PastJob& job) {
    const std::string_view name = ledger.history.texts[job.name];
    return std::tuple(job.run_id, job.attempt, name.substr(0, name.find(" (")));
  };
  absl::flat_hash_map<decltype(matrix_of(PastJob())), std::vector<Time>> failures;
  for (const Entry& entry : ledger.entries) {
    if (entry.job->result == Result::kFailure && entry.job->run_id != 0)
      failures[matrix_of(*entry.job)].push_back(entry.job->completed);
  }
  for (auto& [matrix, times] : failures) std::ranges::sort(times);
  for (Entry& entry : ledger.entries) {
    const auto found = IsUnexplained(entry) ? failures.find(matrix_of(*entry.job)) : failures.end();
    if (found != failures.end() && EndsSoonAfter(*entry.job, found->second))
      entry.cause = Cause::kFailFast;
  }
}

// `cancels` had no success between them. Those that are nearly as long as the longest hit a limit,
// if there are enough of them and the job has not recently `survived` for longer. A short limit is
// inferred only if no other is known, and the job has never ended after it.
void FindRepeats(std::vector<Entry*> cancels, int64_t survived, int64_t longest_ever) {
  std::ranges::sort(cancels, std::greater(), [](const Entry* it) { return it->job->seconds(); });
  // One longer run, say a try with a higher limit, does not hide the others.
  for (size_t first = 0; first < 2 && first + kFewestRepeats <= cancels.size(); ++first) {
    const int64_t longest = cancels[first]->job->seconds();
    const int64_t least = std::max(
        {longest - std::clamp<int64_t>(longest / 12, 60, 330), kShortestInferredLimit, survived});
    const auto alike = std::span(cancels).subspan(first);
    const size_t count =
        std::ranges::count_if(alike, [&](const Entry* it) { return it->job->seconds() >= least; });
    if (count < kFewestRepeats || ((alike[0]->limit_minutes != 0 || longest_ever > longest) &&
                                   longest < kShortestAgainstKnownLimit))
      continue;
    for (Entry* entry : alike.first(count)) {
      entry->cause = Cause::kTimeout;
      entry->evidence = Evidence::kRepeatedDuration;
      entry->limit_minutes = LikelyLimit(alike[count - 1]->job->seconds());
    }
    return;
  }
}

}  // namespace

int LikelyLimit(int64_t seconds) {
  const int minutes = static_cast<int>(std::max<int64_t>((seconds + 10) / 60, 1));
  return minutes < 15 ? minutes : minutes / 5 * 5;
}

void InferCauses(Ledger& ledger) {
  FindSuperseded(ledger);
  FindFailFast(ledger);
  // The runs of a job on one event, since it last passed.
  struct Stretch {
    std::vector<Entry*> cancels;
    int64_t survived = 0;
  };
  std::vector<int64_t> longest(ledger.series.size());
  for (const Entry& entry : ledger.entries) {
    if (entry.job->result != Result::kCancelled)
      longest[entry.series] = std::max(longest[entry.series], entry.job->seconds());
  }
  absl::flat_hash_map<std::pair<uint32_t, history::Texts::Id>, Stretch> stretches;
  for (Entry& entry : ledger.entries) {
    Stretch& stretch = stretches[{entry.series, entry.event}];
    if (IsUnexplained(entry)) stretch.cancels.push_back(&entry);
    if (entry.job->result == Result::kFailure)
      stretch.survived = std::max(stretch.survived, entry.job->seconds());
    if (entry.job->result != Result::kSuccess) continue;
    FindRepeats(std::move(stretch.cancels), stretch.survived, longest[entry.series]);
    stretch = {{}, entry.job->seconds()};
  }
  for (auto& [key, stretch] : stretches)
    FindRepeats(std::move(stretch.cancels), stretch.survived, longest[key.first]);
}

namespace {

constexpr size_t kFewestSuccesses = 3;
constexpr int64_t kLimitStep = 300;

// Returns the longest cancelled jobs if several end just after the same round time, a likely limit.
std::vector<const Entry*> AtOneLimit(std::vector<const Entry*> cancels) {
  constexpr int64_t kWindDown = 90;
  if (cancels.empty()) return cancels;
  const auto seconds = [](const Entry* it) { return it->job->seconds(); };
  const int64_t limit = seconds(std::ranges::max(cancels, {}, seconds)) / kLimitStep * kLimitStep;
  std::erase_if(cancels, [&](const Entry* it) {
    return seconds(it) < limit || seconds(it) > limit + kWindDown;
  });
  if (cancels.size() < 2) cancels.clear();
  return cancels;
}

}  // namespace

std::optional<Hang> FindHang(const Series& series) {
  Hang hang;
  std::vector<int64_t> successes;
  std::vector<const Entry*> unexplained;
  for (const Entry* entry : series.entries) {
    const history::PastJob& job = *entry->job;
    if (job.seconds() == 0) continue;
    if (job.result == history::Result::kSuccess) successes.push_back(job.seconds());
    if (entry->killed()) hang.kills.push_back(entry);
    if (job.result == history::Result::kCancelled && entry->cause == history::Cause::kUnknown &&
        entry->limit_minutes == 0)
      unexplained.push_back(entry);
  }
  if (successes.size() < kFewestSuccesses) return std::nullopt;

  hang.longest_success = std::ranges::max(successes);
  const int64_t least = std::max({2 * *NearestRank(successes, 50), hang.longest_success * 5 / 4,
                                  hang.longest_success + kLimitStep});
  const int64_t limit = (least + kLimitStep - 1) / kLimitStep * kLimitStep;
  hang.limit_minutes = static_cast<int>(limit / 60);
  Append(hang.kills, AtOneLimit(std::move(unexplained)));
  std::erase_if(hang.kills,
                [&](const Entry* it) { return it->job->seconds() < limit + kLimitStep; });

  const bool is_fixed = series.job != nullptr && series.job->timeout_minutes &&
                        *series.job->timeout_minutes <= hang.limit_minutes;
  if (is_fixed || hang.kills.empty() || hang.kills.size() >= successes.size()) return std::nullopt;
  return hang;
}

namespace {

constexpr double kCloseToLimit = 0.8;
constexpr int kFewestFailures = 3;

// Returns whether the job has missed several of its usual runs, as when it was removed or renamed.
bool HasStopped(const Series& series, std::span<const Entry* const> entries, const Ledger& ledger) {
  const Time last = entries.back()->job->time();
  const Time interval = (last - entries.front()->job->time()) / (std::ssize(entries) - 1);
  if (ledger.entries.back().job->time() - last > std::max(3 * interval, 4 * history::kDay))
    return true;
  return std::ranges::any_of(ledger.series, [&](const Series& other) {
    return other.workflow == series.workflow && other.repository == series.repository &&
           other.entries.back()->job->time() - last > std::max(interval, history::kDay) * 5 / 2;
  });
}

std::optional<NeverFinishingJob> AsStuck(const Series& series,
                                         std::span<const Entry* const> entries,
                                         const Ledger& ledger) {
  NeverFinishingJob stuck{&series};
  size_t failures = 0;
  for (const Entry* entry : entries) {
    if (entry->killed()) stuck.kills.push_back(entry);
    if (entry->job->result == Result::kFailure) ++failures;
    if (entry->job->result != Result::kSuccess) continue;
    stuck.measured = std::max(stuck.measured.value_or(0), entry->job->seconds());
    stuck.kills.clear();
    failures = 0;
  }
  if (stuck.kills.size() < 2 || stuck.kills.size() <= failures ||
      HasStopped(series, entries, ledger))
    return std::nullopt;

  int64_t seconds = 0;
  for (const Entry* kill : stuck.kills) {
    stuck.evidence.insert(kill->evidence);
    stuck.longest_kill = std::max(stuck.longest_kill, kill->job->seconds());
    seconds += kill->job->seconds();
  }
  stuck.limit_minutes = stuck.kills.back()->limit_minutes;
  if (const auto hosted = plan::FindHostedRunner({&ledger.runners[stuck.kills.back()->runner], 1}))
    stuck.hosted_limit_minutes = hosted->max_minutes;
  if (stuck.measured <= int64_t{stuck.limit_minutes} * 60) stuck.measured.reset();
  stuck.since = history::DayOf(stuck.kills.front()->job->time());
  stuck.since_the_start = std::ranges::none_of(
      entries, [](const Entry* it) { return it->job->result == Result::kSuccess; });

  // A job that runs once a week wastes a seventh of a run a day, not a whole one on its only day.
  const Time first = stuck.kills.front()->job->time();
  const Time interval = (stuck.kills.back()->job->time() - first) / (std::ssize(stuck.kills) - 1);
  const auto days_since =
      static_cast<double>(ledger.history.first_day + ledger.history.days - stuck.since);
  const double days = std::max(
      {days_since,
       std::round(static_cast<double>(interval * std::ssize(stuck.kills)) / history::kDay), 1.0});
  stuck.runs_per_day = static_cast<double>(stuck.kills.size()) / days;
  stuck.hours_per_day = static_cast<double>(seconds) / 3600 / days;
  return stuck;
}

// A job can pass on pull requests, where it does little, and be killed every night.
std::optional<NeverFinishingJob> FindStuck(const Series& series, const Ledger& ledger) {
  if (std::ranges::none_of(series.entries, &Entry::killed)) return std::nullopt;
  std::optional<NeverFinishingJob> worst = AsStuck(series, series.entries, ledger);
  Groups<history::Texts::Id, const Entry*> by_event;
  for (const Entry* entry : series.entries) by_event[entry->event].push_back(entry);
  for (const auto& [event, entries] : by_event) {
    std::optional<NeverFinishingJob> stuck =
        event == 0 ? std::nullopt : AsStuck(series, entries, ledger);
    if (stuck && (!worst || stuck->kills.size() > worst->kills.size())) worst = std::move(stuck);
  }
  return worst;
}

void CountCancelledRuns(const Ledger& ledger, Timeouts& timeouts) {
  using Attempt = std::pair<int64_t, uint16_t>;
  const auto attempt_of = [](const Entry& entry) {
    return Attempt(entry.job->run_id, entry.job->attempt);
  };
  absl::flat_hash_set<const Entry*> kills;
  absl::flat_hash_set<Attempt> spoiled;
  for (const NeverFinishingJob& stuck : timeouts.never_finishing) {
    kills.insert(stuck.kills.begin(), stuck.kills.end());
    for (const Entry* kill : stuck.kills) {
      if (kill->job->run_id != 0) spoiled.insert(attempt_of(*kill));
    }
  }
  for (const Entry& entry : ledger.entries) {
    const bool went_wrong = entry.job->result == Result::kFailure ||
                            (entry.job->result == Result::kCancelled && entry.job->seconds() > 0);
    if (went_wrong && !kills.contains(&entry)) spoiled.erase(attempt_of(entry));
  }
  timeouts.runs_cancelled = std::ssize(spoiled);
  for (NeverFinishingJob& stuck : timeouts.never_finishing) {
    stuck.runs_cancelled = std::ranges::count_if(
        stuck.kills, [&](const Entry* kill) { return spoiled.contains(attempt_of(*kill)); });
  }
}

// Prefers the limit in the current plans, since the next run gets that one.
int LimitOf(const Series& series) {
  if (series.job != nullptr && series.job->timeout_minutes) return *series.job->LimitMinutes();
  const auto* known =
      FindLast(series.entries, [](const Entry* it) { return it->limit_minutes > 0; });
  return known == nullptr ? 0 : (*known)->limit_minutes;
}

double Closeness(const Timed& timed) {
  return static_cast<double>(timed.usage.p90->seconds) / 60 / timed.limit_minutes;
}

}  // namespace

Timeouts FindTimeouts(const Ledger& ledger) {
  Timeouts timeouts;
  for (const Series& series : ledger.series) {
    const Timed timed{&series, UsageOf(series.entries), LimitOf(series)};
    const bool has_limit = timed.limit_minutes > 0 && timed.usage.p90;
    if (has_limit) timeouts.by_closeness.push_back(timed);
    const auto count = [&](Result result) {
      return std::ranges::count(series.entries, result,
                                [](const Entry* it) { return it->job->result; });
    };
    if (std::optional<NeverFinishingJob> stuck = FindStuck(series, ledger)) {
      timeouts.never_finishing.push_back(*std::move(stuck));
    } else if (count(Result::kSuccess) == 0 && count(Result::kFailure) >= kFewestFailures) {
      timeouts.never_passing.push_back(timed);
    } else if (has_limit && Closeness(timed) >= kCloseToLimit) {
      timeouts.close_to_limit.push_back(timed);
    }
  }
  std::ranges::stable_sort(timeouts.never_finishing, std::greater(),
                           &NeverFinishingJob::hours_per_day);
  std::ranges::stable_sort(timeouts.by_closeness, std::greater(), Closeness);
  std::ranges::stable_sort(timeouts.close_to_limit, std::greater(), Closeness);
  std::ranges::stable_sort(timeouts.never_passing, std::greater(),
                           [](const Timed& it) { return it.usage.seconds; });
  CountCancelledRuns(ledger, timeouts);
  return timeouts;
}

}  // namespace muster::cost
