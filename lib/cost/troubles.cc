#include "lib/cost/troubles.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "lib/base/containers.h"
#include "lib/base/groups.h"
#include "lib/cost/ledger.h"
#include "lib/cost/usage.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/plan/hosted_runners.h"

namespace muster::cost {
namespace {

using history::Result;
using history::Time;

constexpr double kCloseToLimit = 0.8;
constexpr int kFewestFailures = 3;

// Whether the job has missed several of its usual turns, as when it was removed or renamed.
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

std::optional<Stuck> AsStuck(const Series& series, std::span<const Entry* const> entries,
                             const Ledger& ledger) {
  Stuck stuck{&series};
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
std::optional<Stuck> FindStuck(const Series& series, const Ledger& ledger) {
  if (std::ranges::none_of(series.entries, &Entry::killed)) return std::nullopt;
  std::optional<Stuck> worst = AsStuck(series, series.entries, ledger);
  Groups<history::Texts::Id, const Entry*> by_event;
  for (const Entry* entry : series.entries) by_event[entry->event].push_back(entry);
  for (const auto& [event, entries] : by_event) {
    std::optional<Stuck> stuck = event == 0 ? std::nullopt : AsStuck(series, entries, ledger);
    if (stuck && (!worst || stuck->kills.size() > worst->kills.size())) worst = std::move(stuck);
  }
  return worst;
}

void CountCancelledRuns(const Ledger& ledger, Troubles& troubles) {
  using Attempt = std::pair<int64_t, uint16_t>;
  const auto attempt_of = [](const Entry& entry) {
    return Attempt(entry.job->run_id, entry.job->attempt);
  };
  absl::flat_hash_set<const Entry*> kills;
  absl::flat_hash_set<Attempt> spoiled;
  for (const Stuck& stuck : troubles.never_finishing) {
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
  troubles.runs_cancelled = std::ssize(spoiled);
  for (Stuck& stuck : troubles.never_finishing) {
    stuck.runs_cancelled = std::ranges::count_if(
        stuck.kills, [&](const Entry* kill) { return spoiled.contains(attempt_of(*kill)); });
  }
}

// Today's limit where the plans have one, since that is the one that the next run gets.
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

Troubles FindTroubles(const Ledger& ledger) {
  Troubles troubles;
  for (const Series& series : ledger.series) {
    const Timed timed{&series, UsageOf(series.entries), LimitOf(series)};
    const bool has_limit = timed.limit_minutes > 0 && timed.usage.p90;
    if (has_limit) troubles.by_closeness.push_back(timed);
    const auto count = [&](Result result) {
      return std::ranges::count(series.entries, result,
                                [](const Entry* it) { return it->job->result; });
    };
    if (std::optional<Stuck> stuck = FindStuck(series, ledger)) {
      troubles.never_finishing.push_back(*std::move(stuck));
    } else if (count(Result::kSuccess) == 0 && count(Result::kFailure) >= kFewestFailures) {
      troubles.never_passing.push_back(timed);
    } else if (has_limit && Closeness(timed) >= kCloseToLimit) {
      troubles.close_to_limit.push_back(timed);
    }
  }
  std::ranges::stable_sort(troubles.never_finishing, std::greater(), &Stuck::hours_per_day);
  std::ranges::stable_sort(troubles.by_closeness, std::greater(), Closeness);
  std::ranges::stable_sort(troubles.close_to_limit, std::greater(), Closeness);
  std::ranges::stable_sort(troubles.never_passing, std::greater(),
                           [](const Timed& it) { return it.usage.seconds; });
  CountCancelledRuns(ledger, troubles);
  return troubles;
}

}  // namespace muster::cost
