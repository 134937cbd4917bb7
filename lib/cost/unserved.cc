#include "lib/cost/unserved.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/cost/ledger.h"
#include "lib/history/history.h"
#include "lib/history/records.h"

namespace muster::cost {
namespace {

// One that is cancelled sooner may just not have had its turn.
constexpr history::Time kLongWait = 3600;
constexpr int64_t kFewestWaits = 2;

bool WaitedInVain(const history::PastJob& job) {
  return job.without_runner && job.result != history::Result::kSkipped &&
         (job.result == history::Result::kFailure || job.cause == history::Cause::kRunnerLost ||
          job.completed - (job.created != 0 ? job.created : job.time()) >= kLongWait);
}

}  // namespace

std::vector<Unserved> FindNeverStarting(const Ledger& ledger) {
  absl::flat_hash_map<history::Texts::Id, history::Time> last_served;
  for (const Entry& entry : ledger.entries) {
    if (entry.job->seconds() > 0) last_served[entry.runner] = entry.job->started;
  }
  std::vector<Unserved> all;
  for (const Series& series : ledger.series) {
    std::vector<const Entry*> waits;
    for (const Entry* entry : series.entries) {
      if (entry->job->seconds() > 0) waits.clear();
      // If the label has served another job since, this one waits for something else.
      if (WaitedInVain(*entry->job) &&
          (entry->runner == 0 || last_served[entry->runner] < entry->job->time()))
        waits.push_back(entry);
    }
    if (std::ssize(waits) >= kFewestWaits) {
      all.push_back({&series, ledger.runners[waits.back()->runner], std::ssize(waits),
                     history::DayOf(waits.front()->job->time())});
    }
  }
  std::ranges::stable_sort(all, std::greater(), &Unserved::count);
  return all;
}

}  // namespace muster::cost
