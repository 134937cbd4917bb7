#include "lib/cost/attempts.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "lib/base/containers.h"
#include "lib/cost/ledger.h"
#include "lib/history/records.h"

namespace muster::cost {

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

}  // namespace muster::cost
