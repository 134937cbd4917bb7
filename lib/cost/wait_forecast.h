// Forecasts how a change to the workflows alters the time that people wait for a run.

#ifndef MUSTER_LIB_COST_WAIT_FORECAST_H_
#define MUSTER_LIB_COST_WAIT_FORECAST_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/cost/job_graph.h"
#include "lib/cost/ledger.h"
#include "lib/diff/report.h"
#include "lib/plan/job.h"

namespace muster::cost {

struct WaitForecast {
  // Why a forecast is missing.
  enum class Gap { kNone, kNoRuns, kUnfaithful, kUnknownLimit };

  WaitChange change;
  int64_t recorded = 0;  // The real median of the same runs.
  Gap gap = Gap::kNone;
  std::map<std::string, std::string> estimates;  // What was assumed, by the job's name.
};

// How long a job takes.
struct Length {
  double seconds = 0;
  double billed_seconds = 0;
  std::string estimate;  // What was assumed. Empty if it was measured.
};

// Returns the length of a job on an event, given the job that it was before the change.
using LengthOfJob =
    absl::FunctionRef<std::optional<Length>(const plan::Job&, const plan::Job&, std::string_view)>;

// Replays each run that passed on both sides. Returns a forecast for each edited workflow and each
// event that it has such runs on. `length_of` is asked about jobs whose records do not apply.
std::vector<WaitForecast> ForecastWaits(const diff::Report& report, const Ledger& ledger,
                                        const std::string& default_branch, LengthOfJob length_of);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_WAIT_FORECAST_H_
