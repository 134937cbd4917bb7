#include "lib/history/history.h"

#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "lib/cost/ledger.h"
#include "lib/cost/prices.h"
#include "lib/cost/report.h"
#include "lib/cost/usage.h"
#include "lib/history/exports.h"
#include "lib/host/file_io.h"
#include "tests/fuzz/target.h"  // What this defines.

namespace muster::testing {

bool HoldsFor(const std::string& input) {
  TextStream stream("input", input);
  history::HistoryBuilder builder;
  if (const absl::Status status = history::ReadExport(stream, builder); !status.ok())
    return status.message().starts_with("input");
  const history::History history = std::move(builder).Finish({}, {});
  const cost::Prices prices({}, false);
  const cost::Ledger ledger(history, {}, prices);
  const cost::Report report = cost::MakeReport(ledger, {{}, prices, cost::Dimensions(ledger)});
  int64_t by_day = 0;
  for (const cost::Day& day : report.days) by_day += day.seconds;
  return by_day == report.totals.seconds && report.totals.billed_minutes * 60 >= by_day;
}

}  // namespace muster::testing
