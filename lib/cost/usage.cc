#include "lib/cost/usage.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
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
#include "lib/history/records.h"

namespace muster::cost {
namespace {

uint32_t Sample(int64_t seconds, bool killed) {
  return static_cast<uint32_t>(std::clamp<int64_t>(seconds, 0, 1 << 30)) * 2 + (killed ? 1 : 0);
}

std::optional<Quantile> Percentile(std::vector<uint32_t>& samples, size_t percent) {
  if (samples.empty()) return std::nullopt;
  const auto rank = NearestRank(samples, percent);
  return Quantile{*rank / 2, std::any_of(samples.begin(), rank + 1,
                                         [](uint32_t sample) { return sample % 2 == 1; })};
}

std::string_view ConclusionOf(const Entry& entry) {
  using enum history::Result;
  switch (entry.job->result) {
    case kUnfinished:
      break;
    case kSuccess:
      return "success";
    case kFailure:
      return "failure";
    case kCancelled:
      return "cancelled";
    case kSkipped:
      return "skipped";
    case kOther:
      return "other";
  }
  return "";
}

std::function<std::string_view(const Entry&)> ValueReader(const Ledger& ledger,
                                                          const std::string& by) {
  using Text = std::string_view;
  const history::Texts& texts = ledger.history.texts;
  if (by == "event") return [&](const Entry& it) -> Text { return texts[it.event]; };
  if (by == "runner") return [&](const Entry& it) -> Text { return ledger.runners[it.runner]; };
  // A matrix axis wins over a built-in dimension below that has the same name.
  std::vector<std::string> of_series = Mapped(ledger.series, [&](const Series& it) {
    return by == "workflow" ? it.workflow : AxisValueOf(it, by);
  });
  if (std::ranges::all_of(of_series, &std::string::empty)) {
    if (by == "conclusion") return ConclusionOf;
    if (by == "repository")
      return [&](const Entry& it) -> Text { return texts[it.job->repository]; };
    if (by == "branch")
      return [&](const Entry& it) -> Text { return texts[ledger.history.BranchOf(*it.job)]; };
  }
  return [values = std::move(of_series)](const Entry& it) -> Text { return values[it.series]; };
}

}  // namespace

void Usage::AddTime(const Entry& entry, int64_t from, int64_t to) {
  const int64_t minutes = (to + 59) / 60 - (from + 59) / 60;
  ++jobs;
  seconds += to - from;
  billed_minutes += minutes;
  if (entry.price < 0) {
    unpriced_seconds += to - from;
  } else if (to > from) {
    usd_micros += minutes * entry.price;
    ++priced_jobs;
  }
}

void Usage::AddSums(const Usage& other) {
  for (const auto sum : {&Usage::jobs, &Usage::seconds, &Usage::billed_minutes, &Usage::usd_micros,
                         &Usage::priced_jobs, &Usage::unpriced_seconds, &Usage::killed})
    this->*sum += other.*sum;
}

void UsageCounter::Add(const Entry& entry) {
  const history::PastJob& job = *entry.job;
  const int64_t seconds = job.seconds();
  usage_.AddTime(entry, 0, seconds);
  usage_.killed += entry.killed() ? 1 : 0;
  if (seconds > 0 && (job.result != history::Result::kCancelled || entry.killed()))
    durations_.push_back(Sample(seconds, entry.killed()));
  if (seconds > 0 && job.created != 0 && !job.is_copy())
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
  std::vector<std::string> dimensions = {"workflow",   "job",    "event",     "runner",
                                         "conclusion", "branch", "repository"};
  for (const std::string& axis : axes) AppendUnique(dimensions, axis);
  return dimensions;
}

Breakdown BreakDown(const Ledger& ledger, const std::string& by) {
  Breakdown breakdown{by};
  if (by == "job") {
    for (const Series& series : ledger.series)
      breakdown.shares.push_back(
          {series.name, series.workflow, UsageOf(series.entries), series.repository});
  } else {
    const std::function<std::string_view(const Entry&)> value_of = ValueReader(ledger, by);
    absl::flat_hash_map<std::string_view, UsageCounter> counters;
    for (const Entry& entry : ledger.entries) counters[value_of(entry)].Add(entry);
    for (auto& [value, counter] : counters)
      breakdown.shares.push_back({std::string(value), "", std::move(counter).Finish()});
  }
  std::ranges::sort(breakdown.shares, [](const Share& a, const Share& b) {
    return std::tie(b.usage.seconds, a.name, a.workflow, a.repository) <
           std::tie(a.usage.seconds, b.name, b.workflow, b.repository);
  });
  return breakdown;
}

namespace {

// A job that is cancelled sooner than this may only have been queued behind others.
constexpr history::Time kLongWait = 3600;
constexpr int64_t kFewestWaits = 2;

bool NeverGotRunner(const history::PastJob& job) {
  return job.without_runner && job.result != history::Result::kSkipped &&
         (job.result == history::Result::kFailure || job.cause == history::Cause::kRunnerLost ||
          job.completed - (job.created != 0 ? job.created : job.time()) >= kLongWait);
}

}  // namespace

std::vector<JobWithoutRunner> FindNeverStarting(const Ledger& ledger) {
  absl::flat_hash_map<history::Texts::Id, history::Time> last_served;
  for (const Entry& entry : ledger.entries) {
    if (entry.job->seconds() > 0) last_served[entry.runner] = entry.job->started;
  }
  std::vector<JobWithoutRunner> all;
  for (const Series& series : ledger.series) {
    std::vector<const Entry*> waits;
    for (const Entry* entry : series.entries) {
      if (entry->job->seconds() > 0) waits.clear();
      // If the label has served another job since, this one waits for something else.
      if (NeverGotRunner(*entry->job) &&
          (entry->runner == 0 || last_served[entry->runner] < entry->job->time()))
        waits.push_back(entry);
    }
    if (std::ssize(waits) >= kFewestWaits) {
      all.push_back({&series, ledger.runners[waits.back()->runner], std::ssize(waits),
                     history::DayOf(waits.front()->job->time())});
    }
  }
  std::ranges::stable_sort(all, std::greater(), &JobWithoutRunner::count);
  return all;
}

}  // namespace muster::cost
