#include "lib/cost/advice.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/civil_time.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/catalog/rule_text.h"
#include "lib/cost/join.h"
#include "lib/cost/prices.h"
#include "lib/cost/timeouts.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/diff/scenario_diff.h"
#include "lib/edit/request.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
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

const plan::CatalogKey* CatalogKeyOf(const plan::Job& job) {
  const auto level = std::ranges::find_if(
      job.levels, [](const plan::Level& it) { return it.catalog_key != nullptr; });
  return level == job.levels.end() || level->catalog_key->is_whole ? nullptr : &*level->catalog_key;
}

// Returns the innermost level with a matrix, or else the job itself.
const plan::Level& RowLevel(const plan::Job& job) {
  const plan::Level* level =
      FindLast(job.levels, [](const plan::Level& it) { return it.row.is_object(); });
  return level == nullptr ? job.levels.front() : *level;
}

std::vector<expr::Object::Member> KeyMembers(const plan::Level& level) {
  std::vector<expr::Object::Member> members =
      level.row.is_object() ? level.row.object().members : std::vector<expr::Object::Member>();
  std::erase_if(members, [&](const auto& it) {
    return !level.axes.empty() && !Contains(level.axes, it.name);
  });
  return members;
}

Paste ShardRule(const plan::Job& job, int64_t shards) {
  if (const plan::CatalogKey* key = CatalogKeyOf(job))
    return {catalog::RuleText("overrides",
                              std::array{absl::StrCat("where { ", catalog::MatrixFields(*key), " ",
                                                      catalog::ValueFields(*key), " }"),
                                         absl::StrCat("shards: ", shards)}) +
            "\n"};
  const plan::Level& level = RowLevel(job);
  std::vector<int64_t> indexes(std::min<int64_t>(shards, plan::kMaxMatrixJobs));
  std::iota(indexes.begin(), indexes.end(), 1);
  const std::string axis = absl::StrCat("shard: [", absl::StrJoin(indexes, ", "), "]");
  if (!level.row.is_object())
    return {absl::StrCat("strategy:\n  matrix:\n    ", axis, "\n"), level.location};
  return {absl::StrCat("# In a job of its own, with this row excluded from the present one:\n",
                       JoinMapped(KeyMembers(level), "",
                                  [](const auto& it) {
                                    return absl::StrCat(it.name, ": [", expr::Describe(it.value),
                                                        "]\n");
                                  }),
                       axis, "\n"),
          level.location};
}

edit::Request RequestFor(const plan::Job& job, std::span<const plan::Plan> plans) {
  const bool has_namesake = std::ranges::any_of(plans, [&](const plan::Plan& plan) {
    return std::ranges::any_of(plan.jobs, [&](const plan::Job& it) {
      return it.name == job.name && it.workflow != job.workflow;
    });
  });
  return {job.name, std::vector(has_namesake ? 1 : 0, BaseName(job.workflow))};
}

}  // namespace

edit::Request TimeoutRequest(const plan::Job& job, int minutes, std::span<const plan::Plan> plans) {
  edit::Request request = RequestFor(job, plans);
  request.timeout_minutes = minutes;
  return request;
}

std::vector<Advice> Advise(const NeverFinishingJob& stuck, std::span<const plan::Plan> plans,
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

  const int measuring_limit = std::min(3 * limit, most);
  Advice measure{Kind::kMeasure, measuring_limit > limit && !stuck.measured, measuring_limit};
  measure.spend = spend((measuring_limit - limit) / 60.0);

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
    if (measure.possible) measure.paste = {.request = TimeoutRequest(*job, measuring_limit, plans)};
    if (raise.possible && raise.timeout_minutes > planned)
      raise.paste = {.request = TimeoutRequest(*job, *raise.timeout_minutes, plans)};
    split.shards *= job->shards();
    split.paste = ShardRule(*job, split.shards);
    edit::Request request = RequestFor(*job, plans);
    request.reason = absl::StrCat("Killed at the ", limit, " minute limit on every run.");
    request.issue = "#NUMBER";
    request.review_by = today + kDaysToExpiry;
    exclude.paste = {.request = std::move(request)};
    exclude.remainders = WithoutIt(*job, plans);
  }
  return {measure, raise, split, exclude};
}

}  // namespace muster::cost
