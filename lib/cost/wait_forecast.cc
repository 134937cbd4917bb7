#include "lib/cost/wait_forecast.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "lib/base/containers.h"
#include "lib/cost/attempts.h"
#include "lib/cost/job_graph.h"
#include "lib/cost/ledger.h"
#include "lib/cost/usage.h"
#include "lib/diff/definitions.h"
#include "lib/diff/keys.h"
#include "lib/diff/report.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/told_keys.h"
#include "lib/history/history.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::cost {
namespace {

using Gap = WaitForecast::Gap;

// Returns the edited keys of a job and of its callers.
std::set<std::string_view> EditedKeys(const plan::Job& job, const diff::Definitions& definitions) {
  std::set<std::string_view> keys;
  for (const diff::KeyEdit& edit : definitions.keys) {
    if (Contains(job.levels, edit.owner, diff::OwnerOf)) keys.insert(edit.path[0]);
  }
  return keys;
}

// Returns the workflow's path after the change, which differs if all its jobs were moved.
std::string_view NewPath(const diff::ScenarioDiff& diff, std::string_view workflow) {
  for (const diff::Change& change : diff.changed) {
    if (change.before->workflow == workflow && diff.head->RunOf(workflow) == nullptr)
      return change.after->workflow;
  }
  return workflow;
}

// The forecast for one workflow and event, with the waits of its runs.
struct Samples {
  const diff::Definitions* definitions = nullptr;
  WaitForecast forecast;
  bool edited = false;
  std::vector<int64_t> recorded;
  std::vector<int64_t> before;
  std::vector<int64_t> after;
};

// Replays runs on one workflow in one scenario, before and after the change.
class Replayer {
 public:
  Replayer(const diff::ScenarioDiff& diff, std::string_view workflow, LengthOfJob length_of,
           Samples& samples)
      : before_(*diff.base, workflow),
        after_(*diff.head, NewPath(diff, workflow)),
        samples_(samples) {
    for (const plan::Job* job : after_.jobs()) sources_.push_back(SourceOf(*job, diff, length_of));
    if (before_.unknown_limits() != after_.unknown_limits() && !after_.jobs().empty())
      samples.forecast.gap = Gap::kUnknownLimit;
  }

  void Replay(std::span<const Attempt* const> runs, const Ledger& ledger) {
    std::vector<bool> has_history(before_.jobs().size());
    for (const Attempt* run : runs) {
      const std::vector<Timing> timings = before_.TimingsOf(*run, ledger);
      std::vector<int64_t> queues;
      for (size_t i = 0; i < timings.size(); ++i) {
        if (timings[i].seconds == 0) continue;
        has_history[i] = true;
        queues.push_back(timings[i].queued);
      }

      const int64_t usual_queue = *NearestRank(queues, 50);
      samples_.recorded.push_back(run->Wait());
      samples_.before.push_back(before_.Wait(timings));
      samples_.after.push_back(after_.Wait(Mapped(sources_, [&](const Source& it) {
        return it.recorded ? timings[*it.recorded]
                           : Timing{it.seconds > 0 ? usual_queue : 0, it.seconds};
      })));
    }
    for (size_t i = 0; i < has_history.size(); ++i) {
      if (!has_history[i] && before_.jobs()[i]->status == plan::Status::kRuns)
        Assume(*before_.jobs()[i], "it has no history in these runs, and is left out");
    }
  }

 private:
  // Where a job's time after the change comes from: a job of the recorded run, or an estimate.
  struct Source {
    std::optional<size_t> recorded;
    int64_t seconds = 0;
  };

  void Assume(const plan::Job& job, std::string_view what) {
    samples_.forecast.estimates[job.name] = what;
  }

  Source SourceOf(const plan::Job& job, const diff::ScenarioDiff& diff, LengthOfJob length_of) {
    const auto change = std::ranges::find(diff.changed, &job, &diff::Change::after);
    const plan::Job& measured = change == diff.changed.end() ? job : *change->before;
    const std::optional<size_t> position = before_.Find(&measured);
    const plan::Job* was = position ? before_.jobs()[*position] : nullptr;
    // A job that the scenario skips on both sides may still have run, as for a label.
    if (job.status == plan::Status::kSkipped)
      return {was != nullptr && was->status == job.status ? position : std::nullopt};
    if (was == nullptr || Contains(diff.added, &job) || was->shards() != job.shards()) {
      const Length length =
          length_of(job, measured, diff.scenario.event)
              .value_or(Length{
                  .estimate = "it has neither a history nor a known timeout, and is left out"});
      Assume(job,
             length.estimate.empty() ? "it is assumed to take its mean time" : length.estimate);
      return {.seconds = std::llround(length.seconds)};
    }
    const std::set<std::string_view> keys = EditedKeys(job, *samples_.definitions);
    if (keys.contains("steps") || keys.contains("with") || was->RunnerText() != job.RunnerText())
      Assume(job, "it is assumed to be as fast with its new steps or runner");
    if (job.status == plan::Status::kDepends && &measured != &job &&
        was->condition != job.condition)
      Assume(job, "its condition depends on unknowns, and it is assumed to run when it did");
    return {position};
  }

  JobGraph before_;
  JobGraph after_;
  Samples& samples_;
  std::vector<Source> sources_;  // For each job of `after_`.
};

using Graphs = std::map<std::pair<const plan::Plan*, std::string_view>, JobGraph>;

// Returns the scenario that a run fits and that has the most of its jobs, or null. A run's record
// does not say which cron started it.
const diff::ScenarioDiff* ScenarioOf(const Attempt& run, const Attempts& attempts,
                                     const diff::Report& report, const std::string& default_branch,
                                     Graphs& graphs) {
  const Ledger& ledger = attempts.ledger;
  const std::string& workflow = attempts.SeriesOf(run).workflow;
  const std::string& event = ledger.history.texts[run.entries[0]->event];
  const std::string& ref = ledger.history.texts[event.empty() ? 0 : run.run->branch];
  const diff::ScenarioDiff* best = nullptr;
  int64_t most = 0;
  for (const diff::ScenarioDiff& diff : report.scenarios) {
    if (!FitsScenario(diff.scenario, event.empty() ? diff.scenario.event : event, ref,
                      default_branch))
      continue;
    const JobGraph& graph =
        graphs.try_emplace({diff.base, workflow}, *diff.base, workflow).first->second;
    const int64_t jobs = std::ranges::count_if(run.entries, [&](const Entry* it) {
      return it->job->seconds() > 0 && graph.Present(ledger.series[it->series].job) != nullptr;
    });
    if (jobs > most) std::tie(best, most) = std::pair(&diff, jobs);
  }
  return best;
}

}  // namespace

std::vector<WaitForecast> ForecastWaits(const diff::Report& report, const Ledger& ledger,
                                        const std::string& default_branch, LengthOfJob length_of) {
  const history::Texts& texts = ledger.history.texts;
  const Attempts attempts(ledger);
  std::map<std::pair<std::string, std::string>, Groups<const diff::ScenarioDiff*, const Attempt*>>
      runs;
  Graphs graphs;
  for (const Attempt* run : attempts.Passed()) {
    if (const diff::ScenarioDiff* diff = ScenarioOf(*run, attempts, report, default_branch, graphs))
      runs[{attempts.SeriesOf(*run).workflow, texts[run->entries[0]->event]}][diff].push_back(run);
  }

  std::vector<WaitForecast> forecasts;
  std::set<std::string> listed;
  for (const auto& [key, by_scenario] : runs) {
    Samples samples{.definitions = &report.definitions,
                    .edited = report.Changes(key.first) ||
                              report.definitions.edited_workflows.contains(std::string(key.first))};
    for (const auto& [diff, some] : by_scenario)
      Replayer(*diff, key.first, length_of, samples).Replay(some, ledger);
    const std::string_view new_path = NewPath(*by_scenario.begin()->first, key.first);
    if (!samples.edited && new_path == key.first) continue;
    WaitForecast& forecast = forecasts.emplace_back(std::move(samples.forecast));
    forecast.change = {key.first, key.second, std::ssize(samples.recorded),
                       *NearestRank(samples.before, 50), *NearestRank(samples.after, 50)};
    forecast.recorded = *NearestRank(samples.recorded, 50);
    if (!IsFaithful(forecast.change.before, forecast.recorded)) forecast.gap = Gap::kUnfaithful;
    listed.emplace(new_path);
  }
  for (const plan::Plan& plan : report.after) {
    for (const plan::Run& run : plan.runs) {
      if (plan.scenario.event != plan::kWorkflowCall && listed.insert(run.workflow).second &&
          report.Changes(run.workflow))
        forecasts.push_back({.change = {run.workflow}, .gap = Gap::kNoRuns});
    }
  }
  return forecasts;
}

}  // namespace muster::cost
