#include "lib/cost/waits.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/containers.h"
#include "lib/cost/attempts.h"
#include "lib/cost/ledger.h"
#include "lib/cost/usage.h"
#include "lib/history/history.h"

namespace muster::cost {
namespace {

using history::Result;

struct Samples {
  struct OfLast {
    int64_t runs = 0;
    std::vector<int64_t> leads;
  };

  std::vector<int64_t> lengths;
  std::map<uint32_t, OfLast> by_series;
};

bool PassedAtOnce(const Attempt& attempt, const history::History& history) {
  if (attempt.first().attempt > 1 || history.partial_runs.contains(attempt.first().run_id))
    return false;
  // A run passes in spite of a job that may fail.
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
  samples.lengths.push_back(std::max<int64_t>(end(by_end.back()) - attempt.Start(), 0));

  const auto* worker =
      FindLast(by_end, [](const Entry* it) { return it->job->seconds() > kSummarySeconds; });
  const size_t position = worker == nullptr ? by_end.size() - 1 : worker - by_end.data();
  Samples::OfLast& last = samples.by_series[by_end[position]->series];
  ++last.runs;
  if (position > 0) last.leads.push_back(end(by_end[position]) - end(by_end[position - 1]));
}

}  // namespace

std::vector<Wait> FindWaits(const Attempts& attempts) {
  const Ledger& ledger = attempts.ledger;
  std::map<std::array<std::string_view, 3>, Samples> groups;
  for (size_t i = 0; i < attempts.all.size(); ++i) {
    const Attempt& attempt = attempts.all[i];
    const bool was_rerun =
        i + 1 < attempts.all.size() && attempts.all[i + 1].first().run_id == attempt.first().run_id;
    if (was_rerun || !attempt.TookTime() || !PassedAtOnce(attempt, ledger.history)) continue;
    const Series& series = attempts.SeriesOf(attempt);
    Add(attempt, groups[{series.repository, series.workflow,
                         ledger.history.texts[attempt.entries.front()->event]}]);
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
