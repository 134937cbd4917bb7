#include "lib/plan/ceiling.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/cron/cron.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::plan {

double Ceiling::hours_per_day() const {
  double minutes = 0;
  for (const auto& [runner, share] : by_runner) minutes += share.minutes_per_day;
  return minutes / 60;
}

std::vector<const Plan*> ScheduledPlans(std::span<const Plan> plans) {
  std::vector<const Plan*> scheduled;
  for (const Plan& plan : plans) {
    const plan::Scenario& own = plan.scenario;
    if (own.event != plan::kSchedule || own.open || !own.matrix.empty()) continue;
    const auto overlaps = [&](const Plan* earlier) {
      const plan::Scenario& other = earlier->scenario;
      if (!own.cron || !other.cron) return true;
      return own.cron == other.cron && (!own.timezone || own.timezone == other.timezone);
    };
    if (std::ranges::none_of(scheduled, overlaps)) scheduled.push_back(&plan);
  }
  return scheduled;
}

double RunsPerDay(const Run& run) {
  double runs = 0;
  for (const cron::Cron& cron : run.crons) runs += cron.RunsPerDay();
  return runs;
}

Ceiling CeilingOf(std::span<const Plan> plans) {
  Ceiling ceiling;
  for (const Plan* plan : ScheduledPlans(plans)) {
    absl::flat_hash_map<std::string_view, double> rates;
    for (const plan::Run& run : plan->runs) rates[run.workflow] = RunsPerDay(run);
    for (const plan::Job& job : plan->jobs) {
      if (job.status == plan::Status::kSkipped) continue;
      if (job.unexpanded || !job.timeout_minutes) {
        ++ceiling.unknown;
        continue;
      }
      Ceiling::Share& share = ceiling.by_runner[job.runner ? job.RunnerText() : ""];
      share.minutes_per_day += *job.LimitMinutes() * rates[job.workflow];
      share.example = &job;
    }
  }
  return ceiling;
}

}  // namespace muster::plan
