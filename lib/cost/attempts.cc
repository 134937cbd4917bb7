#include "lib/cost/attempts.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/cost/ledger.h"
#include "lib/cost/usage.h"
#include "lib/glob/glob.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/plan/scenario.h"

namespace muster::cost {

using history::Result;
using history::Texts;

history::Time Attempt::Start() const {
  if (first().attempt <= 1 && run != nullptr && run->created != 0) return run->created;
  history::Time start = 0;
  for (const Entry* entry : entries) {
    const history::Time time = entry->job->created != 0 ? entry->job->created : entry->job->started;
    if (time != 0 && (start == 0 || time < start)) start = time;
  }
  return start;
}

bool Attempt::TookTime() const {
  return std::ranges::any_of(entries, [](const Entry* it) { return it->job->seconds() > 0; });
}

int64_t Attempt::Wait() const {
  const history::Time start = Start();
  history::Time end = start;
  for (const Entry* entry : entries) {
    if (entry->job->seconds() > 0) end = std::max(end, entry->job->completed);
  }
  return end - start;
}

bool Attempt::IsFailedGate(const Entry& entry) const {
  return entry.job->seconds() <= kSummarySeconds &&
         std::ranges::any_of(entries, [&](const Entry* other) {
           return other->job->result != Result::kSuccess && other->job->seconds() > 0 &&
                  other->job->completed <= entry.job->started;
         });
}

bool FitsScenario(const plan::Scenario& scenario, std::string_view event, const std::string& ref,
                  const std::string& default_branch) {
  if (scenario.open || !scenario.matrix.empty() || scenario.event != event) return false;
  if (event != plan::kPush || ref.empty()) return true;
  if (scenario.ref.value_or(plan::FullRef(default_branch)) == plan::FullRef(ref)) return true;
  const absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(scenario.ref_pattern);
  return glob.ok() && glob->Fits(ref);
}

Attempts::Attempts(const Ledger& jobs) : ledger(jobs) {
  std::vector<std::tuple<int64_t, int, const Entry*>> sorted;
  sorted.reserve(ledger.entries.size());
  for (const Entry& entry : ledger.entries) {
    if (entry.job->run_id != 0)
      sorted.emplace_back(entry.job->run_id, std::max<int>(entry.job->attempt, 1), &entry);
  }
  std::ranges::sort(sorted);
  entries = Mapped(sorted, [](const auto& it) { return std::get<const Entry*>(it); });
  const auto key = [&](size_t i) {
    return std::pair(std::get<0>(sorted[i]), std::get<1>(sorted[i]));
  };
  for (size_t start = 0, end = 0; start < sorted.size(); start = end) {
    while (end < sorted.size() && key(end) == key(start)) ++end;
    all.push_back({std::span(entries).subspan(start, end - start),
                   ledger.history.RunOf(*entries[start]->job)});
  }
}

namespace {

// Returns whether most of the push's time went into jobs that the pull request ran too. Many
// workflows skip their jobs on one of the two events.
bool Repeats(const Attempt& push, const Attempt& pull_request) {
  absl::flat_hash_set<uint32_t> ran;
  for (const Entry* entry : pull_request.entries) {
    if (entry->job->seconds() > 0) ran.insert(entry->series);
  }
  int64_t balance = 0;
  for (const Entry* entry : push.entries)
    balance += ran.contains(entry->series) ? entry->job->seconds() : -entry->job->seconds();
  return balance >= 0;
}

}  // namespace

Overlaps::Overlaps(const Attempts& attempts, std::string default_branch)
    : attempts_(attempts),
      texts_(attempts.ledger.history.texts),
      default_branch_(std::move(default_branch)) {
  for (const Attempt& attempt : attempts.all) {
    if (attempt.run != nullptr && attempt.run->branch != 0 &&
        EventOf(*attempt.run) == plan::kSchedule)
      scheduled_[attempt.first().repository] = attempt.run->branch;
  }
}

const std::string& Overlaps::DefaultBranchOf(const history::PastJob& job) const {
  const auto found = scheduled_.find(job.repository);
  return found == scheduled_.end() ? default_branch_ : texts_[found->second];
}

bool Overlaps::KnowsBranchAndFork(const history::PastRun* run) const {
  return run != nullptr && run->event != 0 && run->branch != 0 && run->created != 0 &&
         (run->head_repository != 0 || !plan::IsPullRequest(EventOf(*run)));
}

bool Overlaps::IsOnTopicBranch(const Attempt& attempt) const {
  const history::PastRun* run = attempt.run;
  if (run == nullptr || run->branch == 0) return false;
  if (EventOf(*run) != plan::kPush && !plan::IsPullRequest(EventOf(*run))) return false;
  const Texts::Id home = attempt.first().repository;
  if (run->head_repository != 0 && home != 0 && run->head_repository != home) return true;
  const std::string& branch = texts_[run->branch];
  return branch != DefaultBranchOf(attempt.first()) && branch != default_branch_ &&
         !HasWord("main master", branch);
}

std::vector<const Attempt*> Overlaps::Duplicates() const {
  const auto key = [&](const Attempt& it) {
    return std::tuple(it.first().repository, std::string_view(attempts_.SeriesOf(it).workflow),
                      it.run->branch, it.run->commit);
  };
  absl::flat_hash_map<decltype(key(Attempt())), const Attempt*> pull_requests;
  std::vector<const Attempt*> pushes;
  for (const Attempt& attempt : attempts_.all) {
    if (!IsOnTopicBranch(attempt) || attempt.run->commit == 0 || !attempt.TookTime()) continue;
    if (EventOf(*attempt.run) == plan::kPullRequest)
      pull_requests.try_emplace(key(attempt), &attempt);
    if (EventOf(*attempt.run) == plan::kPush) pushes.push_back(&attempt);
  }
  std::erase_if(pushes, [&](const Attempt* push) {
    const auto twin = pull_requests.find(key(*push));
    return twin == pull_requests.end() || !Repeats(*push, *twin->second);
  });
  return pushes;
}

std::vector<std::pair<const Attempt*, history::Time>> Overlaps::Overtaken() const {
  const auto lane = [&](const Attempt& it) {
    return std::tuple(it.first().repository, std::string_view(attempts_.SeriesOf(it).workflow),
                      it.run->event, it.run->branch, it.run->head_repository);
  };
  absl::flat_hash_map<decltype(lane(Attempt())), std::vector<history::Time>> creations;
  std::vector<const Attempt*> candidates;
  for (const Attempt& attempt : attempts_.all) {
    // A run that skips every job, as one started by a label may, does not replace an older run.
    if (!IsOnTopicBranch(attempt) || !KnowsBranchAndFork(attempt.run) || !attempt.TookTime())
      continue;
    creations[lane(attempt)].push_back(attempt.run->created);
    if (!Contains(attempt.entries, history::Cause::kSuperseded, &Entry::cause))
      candidates.push_back(&attempt);
  }
  for (auto& [key, times] : creations) std::ranges::sort(times);
  std::vector<std::pair<const Attempt*, history::Time>> overtaken;
  for (const Attempt* attempt : candidates) {
    const std::vector<history::Time>& times = creations[lane(*attempt)];
    const auto newer =
        std::ranges::upper_bound(times, std::max(attempt->Start(), attempt->run->created));
    if (newer != times.end()) overtaken.emplace_back(attempt, *newer);
  }
  return overtaken;
}

namespace {

struct Samples {
  struct OfLast {
    int64_t runs = 0;
    std::vector<int64_t> leads;
  };

  std::vector<int64_t> lengths;
  std::map<uint32_t, OfLast> by_series;
};

bool PassedFirstAttempt(const Attempt& attempt, const history::History& history) {
  if (attempt.first().attempt > 1 || history.partial_runs.contains(attempt.first().run_id))
    return false;
  // The run's own result decides, since a job with `continue-on-error` can fail in a passing run.
  if (attempt.run != nullptr)
    return attempt.run->attempt <= 1 && attempt.run->result == Result::kSuccess;
  return std::ranges::all_of(attempt.entries, [](const Entry* it) {
    return it->job->result == Result::kSuccess || it->job->result == Result::kSkipped;
  });
}

void Add(const Attempt& attempt, Samples& samples) {
  std::vector<const Entry*> by_end;
  std::ranges::copy_if(attempt.entries, std::back_inserter(by_end),
                       [](const Entry* it) { return it->job->seconds() > 0; });
  const auto end = [](const Entry* it) { return it->job->completed; };
  std::ranges::stable_sort(by_end, {}, end);
  samples.lengths.push_back(attempt.Wait());

  const auto* worker =
      FindLast(by_end, [](const Entry* it) { return it->job->seconds() > kSummarySeconds; });
  const size_t position = worker == nullptr ? by_end.size() - 1 : worker - by_end.data();
  Samples::OfLast& last = samples.by_series[by_end[position]->series];
  ++last.runs;
  if (position > 0) last.leads.push_back(end(by_end[position]) - end(by_end[position - 1]));
}

}  // namespace

std::vector<const Attempt*> Attempts::Passed() const {
  std::vector<const Attempt*> passed;
  for (size_t i = 0; i < all.size(); ++i) {
    const bool was_rerun = i + 1 < all.size() && all[i + 1].first().run_id == all[i].first().run_id;
    if (!was_rerun && all[i].TookTime() && PassedFirstAttempt(all[i], ledger.history))
      passed.push_back(&all[i]);
  }
  return passed;
}

std::vector<Wait> FindWaits(const Attempts& attempts) {
  const Ledger& ledger = attempts.ledger;
  std::map<std::array<std::string_view, 3>, Samples> groups;
  for (const Attempt* attempt : attempts.Passed()) {
    const Series& series = attempts.SeriesOf(*attempt);
    Add(*attempt, groups[{series.repository, series.workflow,
                          ledger.history.texts[attempt->entries.front()->event]}]);
  }
  std::vector<Wait> waits;
  for (auto& [key, samples] : groups) {
    Wait wait{std::string(key[0]), std::string(key[1]), std::string(key[2]),
              std::ssize(samples.lengths), *NearestRank(samples.lengths, 50)};
    wait.p90 = *NearestRank(samples.lengths, 90);
    for (auto& [series, last] : samples.by_series) {
      wait.last.push_back({ledger.series[series].name, last.runs});
      if (!last.leads.empty()) wait.last.back().median_lead = *NearestRank(last.leads, 50);
    }
    std::ranges::stable_sort(wait.last, std::greater(), &LastJob::runs);
    waits.push_back(std::move(wait));
  }
  std::ranges::stable_sort(waits, std::greater(),
                           [](const Wait& it) { return it.runs * it.median; });
  return waits;
}

}  // namespace muster::cost
