#include "lib/cost/forecast.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/cost/advice.h"
#include "lib/cost/attempts.h"
#include "lib/cost/ledger.h"
#include "lib/cost/prices.h"
#include "lib/cost/wait_forecast.h"
#include "lib/diff/edits.h"
#include "lib/diff/report.h"
#include "lib/diff/scenario_diff.h"
#include "lib/history/history.h"
#include "lib/plan/ceiling.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::cost {
namespace {

// How often workflows and jobs ran in each scenario. A run counts for the first that it fits.
class Rates {
 public:
  Rates(const Ledger& ledger, std::span<const plan::Scenario> scenarios,
        const std::string& default_branch);

  // Returns runs per day, or nullopt if the history has no run of this workflow in the scenario.
  std::optional<double> OfWorkflow(const std::string& scenario, const std::string& workflow) const;
  // Returns the rate of the scenario's busiest workflow, a lower bound for the rate of its event.
  std::optional<double> OfScenario(const std::string& scenario) const;

  // Returns whether a recorded job belongs to the scenario.
  bool Holds(const std::string& scenario, const Entry& entry) const;

  // Returns whether the records say which event started their runs.
  bool knows_events() const { return !scenario_of_run_.empty(); }

 private:
  double days_;
  absl::flat_hash_map<int64_t, std::string_view> scenario_of_run_;
  absl::flat_hash_map<std::string, absl::flat_hash_map<std::string, int64_t>> runs_;
};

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
        return FitsScenario(it, texts[entry.event], texts[ref], default_branch);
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

using Aspect = diff::Edit::Aspect;
using Entries = std::vector<const Entry*>;
using Shares = diff::Replay::Shares;

bool Edits(const diff::Change& change, std::initializer_list<Aspect> aspects) {
  return std::ranges::any_of(
      change.edits, [&](const diff::Edit& edit) { return Contains(aspects, edit.aspect); });
}

// Returns the mean of `entries` under this job's timeout. A killed run would use all of a new one.
Length MeanUnder(const plan::Job& job, const Entries& entries, bool limit_changes) {
  Length mean;
  const double limit = 60.0 * job.timeout_minutes.value_or(0);
  for (const Entry* entry : entries) {
    auto seconds = static_cast<double>(entry->job->seconds());
    if (limit_changes && job.timeout_minutes && (entry->killed() || seconds > limit)) {
      if (entry->killed() && limit > seconds)
        mean.estimate = "it was killed, and may use all of its new limit";
      seconds = limit;
    }
    mean.seconds += seconds / static_cast<double>(entries.size());
    mean.billed_seconds += 60 * std::ceil(seconds / 60) / static_cast<double>(entries.size());
  }
  return mean;
}

class Forecaster {
 public:
  Forecaster(const diff::Report& report, const Ledger& ledger, const Prices& prices,
             const std::string& default_branch, const diff::Replay* replay)
      : report_(report),
        replay_(replay),
        ledger_(ledger),
        prices_(prices),
        default_branch_(default_branch),
        scenarios_(Mapped(report.before, &plan::Plan::scenario)),
        rates_(ledger, scenarios_, default_branch) {
    for (const Series& series : ledger.series) {
      if (series.job == nullptr) continue;
      for (const std::string& key :
           {series.job->Id(), "name " + series.job->name, Definition(*series.job)}) {
        Entries& entries = entries_[key];
        std::ranges::copy_if(series.entries, std::back_inserter(entries),
                             [](const Entry* it) { return it->job->seconds() > 0; });
      }
    }
  }

  Forecast Make() && {
    for (const diff::ScenarioDiff& diff : report_.scenarios) {
      for (const plan::Job* job : diff.removed) Add(diff, {.before = job});
      for (const plan::Job* job : diff.added) Add(diff, {.after = job});
      for (const diff::Change& change : diff.changed) Add(diff, change);
      for (const std::string& workflow : diff.not_compared)
        forecast_.left_out["their workflow was not compared"].insert(workflow);
      for (const auto& it : diff.recomputed)
        forecast_.left_out["steps that decide them were edited"].insert(it.source->name);
    }
    for (const auto& [id, item] : items_) forecast_.items.push_back(item);
    std::ranges::stable_sort(forecast_.items, std::greater(),
                             [](const Forecast::Item& it) { return std::abs(it.change.hours); });
    forecast_.waits = ForecastWaits(report_, ledger_, default_branch_,
                                    std::bind_front(&Forecaster::LengthOf, this));
    return std::move(forecast_);
  }

 private:
  static std::string Definition(const plan::Job& job) {
    return absl::StrCat("rows ", job.workflow, ":", job.JobIds());
  }

  const Entries& Find(const std::string& key) const {
    return entries_.contains(key) ? entries_.at(key) : none_;
  }

  // Returns the job's runs, including those from before it was sharded or moved.
  const Entries& RunsOf(const plan::Job& job) const {
    for (const std::string& key : {job.Id(), job.UnshardedId(), "name " + job.name}) {
      if (!Find(key).empty()) return Find(key);
    }
    return none_;
  }

  std::optional<Length> LengthOf(const plan::Job& job, const plan::Job& measured,
                                 std::string_view event) const {
    Entries entries = RunsOf(measured);
    const auto elsewhere = [&](const Entry* it) {
      return ledger_.history.texts[it->event] != event;
    };
    if (!std::ranges::all_of(entries, elsewhere)) std::erase_if(entries, elsewhere);
    if (!entries.empty()) {
      const int shards = ledger_.series[entries[0]->series].job->shards();
      Length length = MeanUnder(
          job, entries, job.timeout_minutes != measured.timeout_minutes && job.shards() == shards);
      if (job.RunnerText() != measured.RunnerText() && length.estimate.empty())
        length.estimate = "it is assumed to be as fast on its new runner";
      if (job.shards() == shards) return length;
      const double setup = std::min(kAssumedSetupMinutes * 60.0, length.seconds / 4);
      const double seconds = setup + (length.seconds - setup) * shards / job.shards();
      return Length{seconds, seconds, "its measured time is shared among its shards"};
    }
    if (!Find(Definition(job)).empty()) {
      Length length = MeanUnder(job, Find(Definition(job)), /*limit_changes=*/false);
      length.estimate = "it has no history, and is assumed to be like the other rows of its matrix";
      return length;
    }
    if (!job.timeout_minutes || job.unexpanded) return std::nullopt;
    return Length{60.0 * *job.timeout_minutes, 60.0 * *job.timeout_minutes,
                  "it has no history, and is assumed to run until its timeout"};
  }

  // Returns runs per day. A job's own rate is best, since it reflects its path filter and its `if`.
  std::optional<double> RateOf(const diff::ScenarioDiff& diff, const diff::Change& change) const {
    const plan::Job& job = change.before != nullptr ? *change.before : *change.after;
    const std::string& scenario = diff.scenario.name;
    if (diff.scenario.event == plan::kSchedule && !job.unexpanded) {
      const std::vector<plan::Plan>& plans =
          change.before != nullptr ? report_.before : report_.after;
      for (const plan::Plan* plan : plan::ScheduledPlans(plans)) {
        if (plan->scenario.name == scenario) return plan::RunsPerDay(*plan->RunOf(job.workflow));
      }
      return 0;
    }
    if (!rates_.knows_events()) return std::nullopt;
    const auto own = std::ranges::count_if(
        RunsOf(job), [&](const Entry* it) { return rates_.Holds(scenario, *it); });
    const std::optional<double> of_workflow = rates_.OfWorkflow(scenario, job.workflow);
    if (own > 0 && (change.before != nullptr || job.shard() > 1))
      return static_cast<double>(own) / ledger_.days();
    if (of_workflow || change.before != nullptr) return of_workflow.value_or(0);
    // An event that started nothing before has left no record of how often it occurs.
    const std::optional<double> of_event = rates_.OfScenario(scenario);
    return of_event || diff.before.jobs() == 0 ? of_event : 0;
  }

  // Returns the share of replayed commits that start the job, before and after an edit.
  std::optional<Shares> SharesOf(const diff::ScenarioDiff& diff, const diff::Change& change) const {
    if (replay_ == nullptr || replay_->before.scenario != diff.scenario.name ||
        !Edits(change, {Aspect::kCondition, Aspect::kUnevaluated}))
      return std::nullopt;
    const std::optional<Shares> shares = replay_->SharesOf(*change.before, *change.after);
    // Equal shares mean that the edit is not about what starts the job.
    if (shares && shares->before == shares->after && Edits(change, {Aspect::kUnevaluated}))
      return std::nullopt;
    return shares;
  }

  std::optional<double> Scaled(double rate, const Shares& shares,
                               const std::string& scenario) const {
    if (shares.before > 0 && rate > 0) return rate / shares.before * shares.after;
    const std::optional<double> of_event = rates_.OfScenario(scenario);
    return of_event ? std::optional(*of_event * shares.after) : std::nullopt;
  }

  void LeaveOut(const diff::Change& change, const char* why) {
    forecast_.left_out[why].insert(change.job().name);
  }

  void Add(const diff::ScenarioDiff& diff, const diff::Change& change) {
    if (!diff.scenario.matrix.empty()) {
      if (ledger_.joiner.empty())
        LeaveOut(change, "they are catalog rows, and no workflow is available; pass --repo");
      return;
    }
    const std::optional<Shares> shares = SharesOf(diff, change);
    if (diff.scenario.open ||
        (Edits(change, {Aspect::kCondition, Aspect::kUnevaluated}) && !shares))
      LeaveOut(change, "how often they run depends on unknowns");
    if (diff.scenario.open ||
        (!change.edits.empty() && !shares &&
         !Edits(change, {Aspect::kRunner, Aspect::kTimeout, Aspect::kShards})))
      return;

    const std::optional<double> rate = RateOf(diff, change);
    const std::optional<double> new_rate =
        shares && rate ? Scaled(*rate, *shares, diff.scenario.name) : rate;
    if (!new_rate) LeaveOut(change, "no run record shows how often their event occurs");
    if (new_rate && (*rate > 0 || *new_rate > 0))
      BookSides(change, diff.scenario.event, {-*rate, *new_rate}, shares.has_value());
  }

  void BookSides(const diff::Change& change, std::string_view event, std::array<double, 2> rates,
                 bool is_replayed) {
    const plan::Job& job = change.before != nullptr ? *change.before : *change.after;
    for (const auto& [side, rate] :
         {std::pair(change.before, rates[0]), std::pair(change.after, rates[1])}) {
      if (side == nullptr) continue;
      if (std::optional<Length> length = LengthOf(*side, job, event)) {
        if (is_replayed && length->estimate.empty())
          length->estimate = "pull requests are assumed to be like the replayed commits";
        Book(change.job(), *side, *length, rate);
      } else {
        LeaveOut(change, "they have neither a history nor a known timeout");
      }
    }
  }

  void Book(const plan::Job& job, const plan::Job& side, const Length& length,
            double runs_per_day) {
    Forecast::Item& item = items_[job.UnshardedId()];
    if (item.job == nullptr) item.job = &job;
    if (!length.estimate.empty()) item.estimate = length.estimate;
    const std::optional<int64_t> price = prices_.PerMinute(side);
    for (Spend* spend : {&item.change, &forecast_.change})
      spend->Add(length.seconds * runs_per_day / 3600, price,
                 length.billed_seconds * runs_per_day / 3600);
  }

  const diff::Report& report_;
  const diff::Replay* replay_;
  const Ledger& ledger_;
  const Prices& prices_;
  const std::string& default_branch_;
  std::vector<plan::Scenario> scenarios_;
  Rates rates_;
  absl::flat_hash_map<std::string, Entries> entries_;
  Entries none_;
  OrderedMap<std::string, Forecast::Item> items_;
  Forecast forecast_;
};

}  // namespace

Forecast MakeForecast(const diff::Report& report, const Ledger& ledger, const Prices& prices,
                      const std::string& default_branch, const diff::Replay* replay) {
  return Forecaster(report, ledger, prices, default_branch, replay).Make();
}

}  // namespace muster::cost
