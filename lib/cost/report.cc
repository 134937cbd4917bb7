#include "lib/cost/report.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/containers.h"
#include "lib/cost/advice.h"
#include "lib/cost/attempts.h"
#include "lib/cost/cut.h"
#include "lib/cost/join.h"
#include "lib/cost/ledger.h"
#include "lib/cost/savings.h"
#include "lib/cost/timeouts.h"
#include "lib/cost/usage.h"
#include "lib/diff/scenario_diff.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::cost {
namespace {

std::vector<Day> DaysOf(const Ledger& ledger) {
  std::vector<Day> days;
  for (int64_t i = 0; i < ledger.history.days; ++i) days.push_back({ledger.history.first_day + i});
  const history::Time start = history::StartOf(ledger.history.first_day);
  for (const Entry& entry : ledger.entries) {
    if (entry.job->seconds() == 0) continue;
    Day& day = days[(entry.job->time() - start) / history::kDay];
    day.seconds += entry.job->seconds();
    day.killed_seconds += entry.killed() ? entry.job->seconds() : 0;
  }
  return days;
}

std::optional<Trend> TrendOf(std::span<const Day> days) {
  // Compare whole weeks if there are two, since weekends are quiet.
  const size_t half = std::min<size_t>(days.size() / 2, 7);
  if (half < 2) return std::nullopt;
  const auto mean_hours = [&](std::span<const Day> some) {
    double seconds = 0;
    for (const Day& day : some) seconds += static_cast<double>(day.seconds);
    return seconds / 3600 / static_cast<double>(half);
  };
  return Trend{static_cast<int64_t>(half), mean_hours(days.last(2 * half).first(half)),
               mean_hours(days.last(half))};
}

std::vector<Waste> WasteOf(const Ledger& ledger) {
  // In the order of Cause, and then re-runs.
  std::vector<Waste> waste = {{"cancelled", "cancelled, cause not known"},
                              {"timeout", "killed at the limit"},
                              {"superseded", "superseded by a newer run"},
                              {"fail_fast", "cancelled by fail-fast"},
                              {"manual", "cancelled by hand"},
                              {"runner_lost", "lost its runner"},
                              {"rerun", "re-runs"}};
  std::vector<UsageCounter> counters(waste.size());
  for (const Entry& entry : ledger.entries) {
    if (entry.job->seconds() == 0) continue;
    if (entry.job->result == history::Result::kCancelled)
      counters[static_cast<size_t>(entry.cause)].Add(entry);
    if (entry.job->attempt > 1 && !entry.job->is_copy()) counters.back().Add(entry);
  }
  for (size_t i = 0; i < waste.size(); ++i) waste[i].usage = std::move(counters[i]).Finish();
  std::erase_if(waste, [](const Waste& it) { return it.usage.jobs == 0; });
  std::ranges::stable_sort(waste, std::greater(), [](const Waste& it) { return it.usage.seconds; });
  return waste;
}

std::map<Joined::Kind, JoinCount> JoinsOf(const Ledger& ledger) {
  std::vector<std::pair<int64_t, const Series*>> by_cost =
      Mapped(ledger.series, [](const Series& series) {
        int64_t seconds = 0;
        for (const Entry* entry : series.entries) seconds += entry->job->seconds();
        return std::pair(-seconds, &series);
      });
  std::ranges::sort(by_cost);
  std::map<Joined::Kind, JoinCount> joins;
  for (const auto& [seconds, series] : by_cost) {
    joins[series->kind].records += std::ssize(series->entries);
    joins[series->kind].names.push_back(series->name);
  }
  return joins;
}

// A job is taken to run unless its workflow is known, and lacks it on the event of its last kill.
bool StillRuns(const NeverFinishingJob& stuck, const Ledger& ledger,
               std::span<const plan::Plan> plans) {
  const Series& series = *stuck.series;
  const std::string_view event = ledger.history.texts[stuck.kills.back()->event];
  if (series.kind == Joined::Kind::kPart || series.kind == Joined::Kind::kAmbiguous) return true;
  const std::string workflow = series.job != nullptr ? series.job->workflow : series.workflow;
  bool is_known = false;
  for (const plan::Plan& plan : plans) {
    is_known |= plan.RunOf(workflow) != nullptr;
    if (series.job == nullptr || (!event.empty() && plan.scenario.event != event)) continue;
    for (const plan::Job* job : diff::PresentJobs(plan)) {
      if (job->workflow == workflow && job->UnshardedId() == series.job->UnshardedId()) return true;
    }
  }
  return !is_known || (!series.repository.empty() && series.job == nullptr);
}

}  // namespace

Report MakeReport(const Ledger& ledger, const Request& request) {
  Report report{ledger, request.prices.Basis()};
  UsageCounter all;
  for (const Entry& entry : ledger.entries) all.Add(entry);
  report.totals = std::move(all).Finish();
  report.breakdowns =
      Mapped(request.dimensions, [&](const std::string& by) { return BreakDown(ledger, by); });
  report.days = DaysOf(ledger);
  report.trend = TrendOf(report.days);
  report.waste = WasteOf(ledger);
  report.timeouts = FindTimeouts(ledger);
  const Attempts attempts(ledger);
  report.savings = FindSavings(attempts, report.timeouts, request.plans, request.default_branch);
  report.never_starting = FindNeverStarting(ledger);
  report.waits = FindWaits(attempts);
  report.cuts = FindCuts(attempts, request.plans, request.cut);
  for (NeverFinishingJob& stuck : report.timeouts.never_finishing) {
    stuck.still_runs = StillRuns(stuck, ledger, request.plans);
    report.advice.push_back(stuck.still_runs ? Advise(stuck, request.plans, request.today)
                                             : std::vector<Advice>());
  }
  if (!ledger.joiner.empty()) report.joins = JoinsOf(ledger);
  return report;
}

}  // namespace muster::cost
