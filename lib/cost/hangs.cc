#include "lib/cost/hangs.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "lib/base/containers.h"
#include "lib/cost/ledger.h"
#include "lib/cost/usage.h"
#include "lib/history/history.h"
#include "lib/history/records.h"

namespace muster::cost {
namespace {

constexpr size_t kFewestSuccesses = 3;
constexpr int64_t kLimitStep = 300;

// With no limit known, the longest cancels hit one if several end just after the same round time.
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

  const bool is_mended = series.job != nullptr && series.job->timeout_minutes &&
                         *series.job->timeout_minutes <= hang.limit_minutes;
  if (is_mended || hang.kills.empty() || hang.kills.size() >= successes.size()) return std::nullopt;
  return hang;
}

}  // namespace muster::cost
