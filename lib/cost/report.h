// Collects all the figures of a cost report as data. lib/render formats them.

#ifndef MUSTER_LIB_COST_REPORT_H_
#define MUSTER_LIB_COST_REPORT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/civil_time.h"
#include "lib/cost/advice.h"
#include "lib/cost/attempts.h"
#include "lib/cost/billing.h"
#include "lib/cost/cut.h"
#include "lib/cost/join.h"
#include "lib/cost/ledger.h"
#include "lib/cost/prices.h"
#include "lib/cost/savings.h"
#include "lib/cost/timeouts.h"
#include "lib/cost/usage.h"
#include "lib/plan/plan.h"

namespace muster::cost {

struct Day {
  absl::CivilDay day;
  int64_t seconds = 0;
  int64_t killed_seconds = 0;
};

// Runner hours a day in the last few days, and in as many before them.
struct Trend {
  int64_t days = 0;
  double before = 0;
  double latest = 0;
};

// Runner time that gave no result, or gave the same result twice.
struct Waste {
  std::string_view id;
  std::string_view title;
  Usage usage;
};

// The records and job names that have one Joined::Kind.
struct JoinCount {
  int64_t records = 0;
  std::vector<std::string> names;  // The most costly first.
};

// Where a report's runs and files can be looked at. What is not known is empty.
struct Site {
  std::string server;
  std::string repository;  // The OWNER/NAME of the workflows.
  std::string revision = "HEAD";
};

// A report points into its ledger.
struct Report {
  const Ledger& ledger;
  std::string price_basis;
  Usage totals;
  std::vector<Breakdown> breakdowns;
  std::vector<Day> days;
  std::optional<Trend> trend;
  std::vector<Waste> waste;
  Timeouts timeouts;
  std::vector<std::vector<Advice>> advice;  // For each job that never finishes.
  std::map<Joined::Kind, JoinCount> joins;  // Empty if there are no workflows.
  Savings savings;
  std::vector<JobWithoutRunner> never_starting;
  std::vector<Wait> waits;
  Cuts cuts;
  std::optional<Billed> billed;
  Site site;
  bool synthetic = false;
};

struct Request {
  std::span<const plan::Plan> plans;
  const Prices& prices;
  std::vector<std::string> dimensions;
  absl::CivilDay today;
  std::string default_branch = "main";
  CutRequest cut;
};

Report MakeReport(const Ledger& ledger, const Request& request);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_REPORT_H_
