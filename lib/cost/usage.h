// Sums runner time and cost, in total or by a dimension, and finds jobs that never get a runner.

#ifndef MUSTER_LIB_COST_USAGE_H_
#define MUSTER_LIB_COST_USAGE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/civil_time.h"
#include "lib/cost/ledger.h"

namespace muster::cost {

inline double Hours(int64_t seconds) { return static_cast<double>(seconds) / 3600; }

// A percentile of durations. It is only a lower bound if a killed run ranks at or below it.
struct Quantile {
  int64_t seconds = 0;
  bool at_least = false;
};

// The time and cost of a set of jobs.
struct Usage {
  double usd() const { return static_cast<double>(usd_micros) / 1e6; }
  // Adds a job's time from its second `from` to its second `to`.
  void AddTime(const Entry& entry, int64_t from, int64_t to);
  // Adds all but the quantiles of `other`.
  void AddSums(const Usage& other);
  // Returns false if there is time, but none of it has a price. usd() is then unknown, not zero.
  bool has_price() const { return priced_jobs > 0 || unpriced_seconds == 0; }

  int64_t jobs = 0;
  int64_t seconds = 0;
  int64_t billed_minutes = 0;  // Each job is rounded up.
  int64_t usd_micros = 0;
  int64_t priced_jobs = 0;
  int64_t unpriced_seconds = 0;
  int64_t killed = 0;

  // These cover only the jobs that ran to their end or to their limit.
  std::optional<Quantile> median;
  std::optional<Quantile> p90;
  std::optional<Quantile> median_queue;
  std::optional<Quantile> p90_queue;
};

// Returns an iterator to a percentile, by the nearest-rank method. `samples` must not be empty.
template <typename Number>
auto NearestRank(std::vector<Number>& samples, size_t percent) {
  const auto rank =
      samples.begin() + static_cast<ptrdiff_t>((samples.size() * percent + 99) / 100 - 1);
  std::nth_element(samples.begin(), rank, samples.end());
  return rank;
}

class UsageCounter {
 public:
  void Add(const Entry& entry);
  Usage Finish() &&;

 private:
  Usage usage_;
  // Each sample is twice the seconds, plus one for a killed run, so that it sorts after its equals.
  std::vector<uint32_t> durations_;
  std::vector<uint32_t> waits_;
};

Usage UsageOf(std::span<const Entry* const> entries);

struct Share {
  std::string name;      // Empty where the records do not say.
  std::string workflow;  // For a job.
  Usage usage;
  std::string repository;  // For a job, if the history has several.
};

struct Breakdown {
  std::string by;
  std::vector<Share> shares;  // The largest first. They add up to the total.
};

// Returns the values that --by accepts: the fields of a record, and the axes of the matched jobs.
std::vector<std::string> Dimensions(const Ledger& ledger);

Breakdown BreakDown(const Ledger& ledger, const std::string& by);

// Returns a series' value on an axis, or an empty string.
std::string AxisValueOf(const Series& series, std::string_view axis);

// A job that keeps waiting for a runner that does not come.
struct JobWithoutRunner {
  const Series* series = nullptr;
  std::string runner;  // Empty if the records do not say.
  int64_t count = 0;
  absl::CivilDay since;
};

// Returns such jobs, the most frequent first.
std::vector<JobWithoutRunner> FindNeverStarting(const Ledger& ledger);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_USAGE_H_
