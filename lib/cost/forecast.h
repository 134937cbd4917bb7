#ifndef MUSTER_LIB_COST_FORECAST_H_
#define MUSTER_LIB_COST_FORECAST_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lib/cost/ledger.h"
#include "lib/cost/prices.h"
#include "lib/diff/replay.h"
#include "lib/diff/report.h"
#include "lib/plan/job.h"

namespace muster::cost {

// What a change does to runner time a day.
struct Forecast {
  struct Item {
    const plan::Job* job = nullptr;
    Spend change;
    std::string estimate;  // What was assumed. Empty if all of it was measured.
  };

  // False if jobs change, and the history allows no figure for any of them.
  bool known() const { return !items.empty() || left_out.empty(); }

  Spend change;
  std::vector<Item> items;  // The largest first.
  // Jobs whose change is not in the figure, by why not.
  std::map<std::string, std::set<std::string>> left_out;
};

// `ledger` must be joined to the base's plans. The result points into `report`. A
// replay tells how much more or less often a job runs after an edit of its filter.
Forecast MakeForecast(const diff::Report& report, const Ledger& ledger, const Prices& prices,
                      const std::string& default_branch, const diff::Replay* replay = nullptr);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_FORECAST_H_
