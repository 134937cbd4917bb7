#include "lib/cost/overlaps.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/cost/attempts.h"
#include "lib/cost/ledger.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/plan/events.h"

namespace muster::cost {
namespace {

using history::Texts;

// Whether most of the push's time went into jobs that the pull request ran too. Many a workflow
// skips its jobs on one of the two.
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

bool Overlaps::KnowsLane(const history::PastRun* run) const {
  return run != nullptr && run->event != 0 && run->branch != 0 && run->created != 0 &&
         (run->head_repository != 0 || !plan::IsPullRequest(EventOf(*run)));
}

bool Overlaps::IsOfTopic(const Attempt& attempt) const {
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
    if (!IsOfTopic(attempt) || attempt.run->commit == 0 || !attempt.TookTime()) continue;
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
    // A run that skips all, as one for a label may, stands in for no other.
    if (!IsOfTopic(attempt) || !KnowsLane(attempt.run) || !attempt.TookTime()) continue;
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

}  // namespace muster::cost
