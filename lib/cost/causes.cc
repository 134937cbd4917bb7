#include "lib/cost/causes.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/cost/ledger.h"
#include "lib/history/history.h"
#include "lib/history/records.h"

namespace muster::cost {
namespace {

using history::Cause;
using history::PastJob;
using history::Result;
using history::Time;

// How long a cancel takes to end a job.
constexpr Time kCancelDelay = 120;
// Early cancels are alike by chance too often.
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
// if there are enough of them and the job has not lately `survived` for longer.
// A short limit is believed only if no other is known, and the job has never ended after it.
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
      entry->limit_minutes = LimitBehind(alike[count - 1]->job->seconds());
    }
    return;
  }
}

}  // namespace

int LimitBehind(int64_t seconds) {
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

}  // namespace muster::cost
