// The ledger, which all cost figures come from: each past job with its planned job and its price.

#ifndef MUSTER_LIB_COST_LEDGER_H_
#define MUSTER_LIB_COST_LEDGER_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/cost/join.h"
#include "lib/cost/prices.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// How we know that a job ran out of time.
enum class Evidence : uint8_t { kNone, kAnnotation, kKnownLimit, kRepeatedDuration };

// A finished job, with what the plans, the prices and the other jobs say about it.
struct Entry {
  bool killed() const { return cause == history::Cause::kTimeout; }

  const history::PastJob* job = nullptr;
  uint32_t series = 0;
  history::Texts::Id event = 0;
  history::Texts::Id runner = 0;  // An id in Ledger::runners.
  int32_t price = -1;             // Millionths of a dollar per minute; negative if unpriced.
  int32_t limit_minutes = 0;      // The timeout that it was killed at or ran under; 0 if unknown.
  history::Cause cause = history::Cause::kUnknown;
  Evidence evidence = Evidence::kNone;
};

// The runs of one job over time, whatever its runner and timeout were.
struct Series {
  std::string workflow;  // Its path, or else its name, or else empty.
  std::string name;      // The latest.
  Joined::Kind kind = Joined::Kind::kNothing;
  const plan::Job* job = nullptr;
  std::vector<const Entry*> entries;  // By time.
  std::string repository;             // Empty unless the history has several.
};

// History joined to plans. It points into both.
struct Ledger {
  // `plans` may be empty. If the history covers several repositories, and `repository` is one of
  // them, only its jobs are matched to the plans.
  Ledger(const history::History& records, std::span<const plan::Plan> plans, const Prices& prices,
         std::string_view repository = "");
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger() = default;

  // Returns the number of days that daily rates are averaged over.
  double days() const { return static_cast<double>(std::max<int64_t>(history.days, 1)); }

  const history::History& history;
  Joiner joiner;
  history::Texts runners;
  std::vector<Entry> entries;  // By time.
  std::vector<Series> series;
};

// Drops the jobs whose records do not name a workflow that these plans run.
void KeepWorkflows(std::span<const plan::Plan> plans, history::History& history);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_LEDGER_H_
