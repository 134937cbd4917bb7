#include "lib/cost/rates.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "lib/cost/ledger.h"
#include "lib/glob/glob.h"
#include "lib/history/history.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"

namespace muster::cost {
namespace {

// A run's record has one field for a branch or a tag, and none for a pull request's base.
bool Fits(const plan::Scenario& scenario, std::string_view event, const std::string& ref,
          const std::string& default_branch) {
  if (scenario.open || !scenario.matrix.empty() || scenario.event != event) return false;
  if (event != plan::kPush || ref.empty()) return true;
  if (scenario.ref.value_or(plan::FullRef(default_branch)) == plan::FullRef(ref)) return true;
  const absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(scenario.ref_pattern);
  return glob.ok() && glob->Fits(ref);
}

}  // namespace

Rates::Rates(const Ledger& ledger, std::span<const plan::Scenario> scenarios,
             const std::string& default_branch)
    : days_(ledger.days()) {
  const history::Texts& texts = ledger.history.texts;
  absl::flat_hash_map<std::pair<history::Texts::Id, history::Texts::Id>, std::string_view> known;
  for (const Entry& entry : ledger.entries) {
    if (entry.event == 0 || scenario_of_run_.contains(entry.job->run_id)) continue;
    const history::Texts::Id ref =
        texts[entry.event] == plan::kPush ? ledger.history.RunOf(*entry.job)->branch : 0;
    const auto [found, is_new] = known.try_emplace({entry.event, ref});
    if (is_new) {
      const auto fitting = std::ranges::find_if(scenarios, [&](const plan::Scenario& it) {
        return Fits(it, texts[entry.event], texts[ref], default_branch);
      });
      if (fitting != scenarios.end()) found->second = fitting->name;
    }
    scenario_of_run_[entry.job->run_id] = found->second;
    ++runs_[found->second][ledger.series[entry.series].workflow];
  }
}

std::optional<double> Rates::OfWorkflow(const std::string& scenario,
                                        const std::string& workflow) const {
  if (!runs_.contains(scenario) || !runs_.at(scenario).contains(workflow)) return std::nullopt;
  return static_cast<double>(runs_.at(scenario).at(workflow)) / days_;
}

std::optional<double> Rates::OfScenario(const std::string& scenario) const {
  if (!runs_.contains(scenario)) return std::nullopt;
  int64_t most = 0;
  for (const auto& [workflow, runs] : runs_.at(scenario)) most = std::max(most, runs);
  return static_cast<double>(most) / days_;
}

bool Rates::Holds(const std::string& scenario, const Entry& entry) const {
  const auto found = scenario_of_run_.find(entry.job->run_id);
  return found != scenario_of_run_.end() && found->second == scenario;
}

}  // namespace muster::cost
