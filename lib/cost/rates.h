#ifndef MUSTER_LIB_COST_RATES_H_
#define MUSTER_LIB_COST_RATES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "lib/cost/ledger.h"
#include "lib/plan/scenario.h"

namespace muster::cost {

// How often workflows and jobs ran in each scenario. A run counts for the first that it fits.
class Rates {
 public:
  Rates(const Ledger& ledger, std::span<const plan::Scenario> scenarios,
        const std::string& default_branch);

  // Runs a day, or nothing if the history has no run of this workflow in the scenario.
  std::optional<double> OfWorkflow(const std::string& scenario, const std::string& workflow) const;
  // The same for the scenario's busiest workflow, which is how often its event occurs at least.
  std::optional<double> OfScenario(const std::string& scenario) const;

  // Whether a recorded job belongs to the scenario.
  bool Holds(const std::string& scenario, const Entry& entry) const;

  // Whether the records say which event started their runs.
  bool knows_events() const { return !scenario_of_run_.empty(); }

 private:
  double days_;
  absl::flat_hash_map<int64_t, std::string_view> scenario_of_run_;
  absl::flat_hash_map<std::string, absl::flat_hash_map<std::string, int64_t>> runs_;
};

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_RATES_H_
