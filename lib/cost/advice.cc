#include "lib/cost/advice.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "lib/cost/join.h"
#include "lib/cost/prices.h"
#include "lib/cost/rules.h"
#include "lib/cost/troubles.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/shard/sizing.h"

namespace muster::cost {
namespace {

using Kind = Advice::Kind;

constexpr int kSelfHostedMinutes = 5 * 24 * 60;
constexpr double kHeadroom = 1.25;
constexpr int kDaysToExpiry = 90;

std::vector<coverage::Remainder> WithoutIt(const plan::Job& job,
                                           std::span<const plan::Plan> plans) {
  std::vector<coverage::ScenarioJobs> lost;
  std::vector<coverage::ScenarioJobs> remaining;
  const std::string id = job.UnshardedId();
  for (const plan::Plan& plan : plans) {
    if (plan.scenario.open) continue;
    lost.push_back({plan.scenario.name});
    remaining.push_back({plan.scenario.name});
    for (const plan::Job* other : diff::PresentJobs(plan)) {
      (other->workflow == job.workflow && other->UnshardedId() == id ? lost : remaining)
          .back()
          .jobs.push_back(other);
    }
  }
  return coverage::FindRemainders(lost, remaining);
}

}  // namespace

std::vector<Advice> Advise(const Stuck& stuck, std::span<const plan::Plan> plans,
                           absl::CivilDay today) {
  const plan::Job* job = stuck.series->kind == Joined::Kind::kJob ? stuck.series->job : nullptr;
  const int32_t last_price = stuck.kills.back()->price;
  const auto spend = [&](double hours) {
    Spend result;
    result.Add(hours, last_price < 0 ? std::nullopt : std::optional<int64_t>(last_price));
    return result;
  };
  const int limit = std::max(stuck.limit_minutes, 1);
  const int most = stuck.hosted_limit_minutes.value_or(kSelfHostedMinutes);
  const auto work = static_cast<double>(stuck.measured.value_or(stuck.longest_kill));
  const double unfinished_hours =
      std::max(work / 3600 * stuck.runs_per_day - stuck.hours_per_day, 0.0);

  const int trial = std::min(3 * limit, most);
  Advice measure{Kind::kMeasure, trial > limit && !stuck.measured, trial};
  measure.spend = spend((trial - limit) / 60.0);

  const int planned = job != nullptr ? std::min(job->timeout_minutes.value_or(0), most) : 0;
  if (planned > limit) measure = {Kind::kMeasure, /*possible=*/false, planned};

  Advice raise{Kind::kRaise, work / 60 < most};
  if (stuck.measured)
    raise.timeout_minutes =
        std::min(static_cast<int>(std::ceil(work * kHeadroom / 600)) * 10, most);
  raise.spend = spend(unfinished_hours);

  const shard::Budget budget{limit * 60 / kHeadroom,
                             std::min(kAssumedSetupMinutes * 60.0, limit * 15.0)};
  Advice split{Kind::kShard};
  split.shards = shard::FewestShards(work - budget.setup_seconds, budget);
  split.spend = spend(unfinished_hours +
                      shard::ExtraSeconds(split.shards, budget) / 3600 * stuck.runs_per_day);
  raise.at_least = split.at_least = !stuck.measured;

  Advice exclude{Kind::kExclude};
  exclude.spend = spend(-stuck.hours_per_day);

  if (job != nullptr) {
    if (measure.possible) measure.paste = TimeoutRule(*job, trial, plans, "Measuring once.");
    if (raise.possible && raise.timeout_minutes > planned)
      raise.paste =
          TimeoutRule(*job, *raise.timeout_minutes, plans,
                      absl::StrCat("It passed in ", std::llround(work / 60), " minutes."));
    split.shards *= job->shards();
    split.paste = ShardRule(*job, split.shards);
    exclude.paste =
        ExcludeRule(*job, absl::StrCat("Killed at the ", limit, " minute limit on every run."),
                    today + kDaysToExpiry);
    exclude.remainders = WithoutIt(*job, plans);
  }
  return {measure, raise, split, exclude};
}

}  // namespace muster::cost
