#include "lib/cost/usage.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/cost/join.h"
#include "lib/cost/ledger.h"
#include "lib/history/history.h"

namespace muster::cost {
namespace {

uint32_t Sample(int64_t seconds, bool killed) {
  return static_cast<uint32_t>(std::clamp<int64_t>(seconds, 0, 1 << 30)) * 2 + (killed ? 1 : 0);
}

// By the nearest rank.
std::optional<Quantile> Percentile(std::vector<uint32_t>& samples, size_t percent) {
  if (samples.empty()) return std::nullopt;
  const auto rank =
      samples.begin() + static_cast<ptrdiff_t>((samples.size() * percent + 99) / 100 - 1);
  std::nth_element(samples.begin(), rank, samples.end());
  return Quantile{*rank / 2, std::any_of(samples.begin(), rank + 1,
                                         [](uint32_t sample) { return sample % 2 == 1; })};
}

}  // namespace

void UsageCounter::Add(const Entry& entry) {
  const history::PastJob& job = *entry.job;
  const int64_t seconds = job.seconds();
  const int64_t minutes = (seconds + 59) / 60;
  ++usage_.jobs;
  usage_.seconds += seconds;
  usage_.billed_minutes += minutes;
  usage_.killed += entry.killed() ? 1 : 0;
  if (entry.price < 0) {
    usage_.unpriced_seconds += seconds;
  } else if (seconds > 0) {
    usage_.usd_micros += minutes * entry.price;
    ++usage_.priced_jobs;
  }
  if (seconds > 0 && (job.result != history::Result::kCancelled || entry.killed()))
    durations_.push_back(Sample(seconds, entry.killed()));
  // A job that a re-run repeats is created long after it started.
  if (seconds > 0 && job.created != 0 && job.started + 60 >= job.created)
    waits_.push_back(Sample(job.started - job.created, false));
}

Usage UsageCounter::Finish() && {
  usage_.median = Percentile(durations_, 50);
  usage_.p90 = Percentile(durations_, 90);
  usage_.median_queue = Percentile(waits_, 50);
  usage_.p90_queue = Percentile(waits_, 90);
  return usage_;
}

Usage UsageOf(std::span<const Entry* const> entries) {
  UsageCounter counter;
  for (const Entry* entry : entries) counter.Add(*entry);
  return std::move(counter).Finish();
}

std::string AxisValueOf(const Series& series, std::string_view axis) {
  if (series.kind != Joined::Kind::kJob) return "";
  for (const auto& [name, value] : series.job->RowValues()) {
    if (EqualsFolded(name, axis)) return value;
  }
  return "";
}

std::vector<std::string> Dimensions(const Ledger& ledger) {
  std::set<std::string> axes;
  for (const Series& series : ledger.series) {
    if (series.kind != Joined::Kind::kJob) continue;
    for (const auto& [name, value] : series.job->RowValues())
      axes.insert(absl::AsciiStrToLower(name));
  }
  std::vector<std::string> dimensions = {"workflow", "job", "event", "runner"};
  for (const std::string& axis : axes) AppendUnique(dimensions, axis);
  return dimensions;
}

Breakdown BreakDown(const Ledger& ledger, const std::string& by) {
  Breakdown breakdown{by};
  if (by == "job") {
    for (const Series& series : ledger.series)
      breakdown.shares.push_back({series.name, series.workflow, UsageOf(series.entries)});
  } else {
    history::Texts values;
    std::vector<history::Texts::Id> value_of_series;
    const history::Texts* texts = by == "event" ? &ledger.history.texts : &ledger.runners;
    const auto member = by == "event" ? &Entry::event : &Entry::runner;
    if (by != "event" && by != "runner") {
      texts = &values;
      value_of_series = Mapped(ledger.series, [&](const Series& it) {
        return values.Intern(by == "workflow" ? it.workflow : AxisValueOf(it, by));
      });
    }
    absl::flat_hash_map<history::Texts::Id, UsageCounter> counters;
    for (const Entry& entry : ledger.entries)
      counters[texts == &values ? value_of_series[entry.series] : entry.*member].Add(entry);
    for (auto& [id, counter] : counters)
      breakdown.shares.push_back({(*texts)[id], "", std::move(counter).Finish()});
  }
  std::ranges::sort(breakdown.shares, [](const Share& a, const Share& b) {
    return std::tie(b.usage.seconds, a.name, a.workflow) <
           std::tie(a.usage.seconds, b.name, b.workflow);
  });
  return breakdown;
}

}  // namespace muster::cost
