// Forecasts how a change to the workflows alters runner time, cost and waits, for `diff --history`.

#ifndef MUSTER_LIB_COST_FORECAST_H_
#define MUSTER_LIB_COST_FORECAST_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lib/cost/ledger.h"
#include "lib/cost/prices.h"
#include "lib/cost/wait_forecast.h"
#include "lib/diff/replay.h"
#include "lib/diff/report.h"
#include "lib/plan/job.h"

namespace muster::cost {

// The change in runner time per day, and in the waits.
struct Forecast {
  struct Item {
    const plan::Job* job = nullptr;
    Spend change;
    std::string estimate;  // What was assumed. Empty if all of it was measured.
  };

  // Returns false if jobs change but the history gives no figure for any of them.
  bool known() const { return !items.empty() || left_out.empty(); }

  Spend change;
  std::vector<Item> items;  // The largest first.
  // The jobs that the forecast leaves out, keyed by the reason.
  std::map<std::string, std::set<std::string>> left_out;
  std::vector<WaitForecast> waits;
};

// `ledger` must be joined to the base's plans. The result points into `report`. A
// replay tells how much more or less often a job runs after an edit of its filter.
Forecast MakeForecast(const diff::Report& report, const Ledger& ledger, const Prices& prices,
                      const std::string& default_branch, const diff::Replay* replay = nullptr);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_FORECAST_H_
