#include "lib/cost/advice.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/civil_time.h"
#include "lib/base/containers.h"
#include "lib/catalog/catalog.h"
#include "lib/cost/join.h"
#include "lib/cost/prices.h"
#include "lib/cost/timeouts.h"
#include "lib/coverage/axis_coverage.h"
#include "lib/diff/scenario_diff.h"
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

}  // namespace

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
    if (measure.possible)
      measure.paste = TimeoutRule(*job, measuring_limit, plans, "Measuring once.");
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

namespace {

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

std::string Text(std::string_view text) { return absl::StrCat("\"", absl::CEscape(text), "\""); }

std::string CatalogRule(std::string_view kind, const plan::CatalogKey& key,
                        std::string_view fields) {
  std::string where = "matrix: " + Text(key.matrix);
  for (const auto& [axis, value] : key.axes) {
    const bool built_in = Contains(
        std::array{catalog::kModel, catalog::kBackend, catalog::kFlow, catalog::kSuite}, axis);
    absl::StrAppend(&where, built_in ? absl::StrCat(" ", axis, ": ", Text(value))
                                     : absl::StrCat(" axis { name: ", Text(axis),
                                                    " value: ", Text(value), " }"));
  }
  if (!key.target_os.empty()) absl::StrAppend(&where, " target_os: ", Text(key.target_os));
  return absl::StrCat(kind, " {\n  where { ", where, " }\n", fields, "}\n");
}

void AddTests(const std::string& path, const expr::Value& value, std::vector<std::string>& tests) {
  if (value.is_scalar()) tests.push_back(absl::StrCat(path, " == ", expr::Describe(value)));
  if (!value.is_object()) return;
  for (const auto& [name, member] : value.object().members)
    AddTests(absl::StrCat(path, ".", name), member, tests);
}

// Returns an expression that is true for the level's row alone.
std::string RowTest(const plan::Job& job, const plan::Level& level) {
  std::vector<expr::Object::Member> members = KeyMembers(level);
  const auto is_timeout = [&](const auto& it) {
    return expr::Display(it.value) == job.TimeoutText();
  };
  if (level.axes.empty() && !std::ranges::all_of(members, is_timeout))
    std::erase_if(members, is_timeout);
  std::vector<std::string> tests;
  for (const auto& [name, value] : members) AddTests("matrix." + name, value, tests);
  return absl::StrJoin(tests, " && ");
}

// Returns the timeout of the job's matrix rows, if they all have the same one.
std::optional<int> SharedTimeout(const plan::Job& job, std::span<const plan::Plan> plans) {
  const auto differs = [&](const plan::Job& other) {
    return other.counts() && other.timeout_minutes != job.timeout_minutes &&
           other.workflow == job.workflow && other.JobIds() == job.JobIds();
  };
  const bool shared = std::ranges::none_of(
      plans, [&](const plan::Plan& plan) { return std::ranges::any_of(plan.jobs, differs); });
  return shared ? job.timeout_minutes : std::nullopt;
}

}  // namespace

Paste TimeoutRule(const plan::Job& job, int minutes, std::span<const plan::Plan> plans,
                  std::string_view reason) {
  if (const plan::CatalogKey* key = CatalogKeyOf(job)) {
    return {CatalogRule(
        "overrides", *key,
        absl::StrCat("  timeout_minutes: ", minutes, "\n  reason: ", Text(reason), "\n"))};
  }
  const plan::Level& level = RowLevel(job);
  const std::string test = RowTest(job, level);
  const std::optional<int> others = SharedTimeout(job, plans);
  const std::string value =
      test.empty() ? absl::StrCat(minutes)
                   : absl::StrCat("${{ ", test, " && ", minutes, " || ",
                                  others ? absl::StrCat(*others) : "(PRESENT_EXPRESSION)", " }}");
  if (&level == &job.levels.back())
    return {absl::StrCat("timeout-minutes: ", value, "\n"), level.location};
  return {absl::StrCat("# As the timeout that this job passes:\n", value, "\n"), level.location};
}

Paste ShardRule(const plan::Job& job, int64_t shards) {
  if (const plan::CatalogKey* key = CatalogKeyOf(job))
    return {CatalogRule("overrides", *key, absl::StrCat("  shards: ", shards, "\n"))};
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

Paste ExcludeRule(const plan::Job& job, std::string_view reason, absl::CivilDay expires) {
  const std::string date = absl::FormatCivilTime(expires);
  if (const plan::CatalogKey* key = CatalogKeyOf(job)) {
    return {CatalogRule(
        "excludes", *key,
        absl::StrCat("  reason: ", Text(reason),
                     "\n  issue: \"OWNER/NAME#NUMBER\"\n  expires: ", Text(date), "\n"))};
  }
  const plan::Level& level = RowLevel(job);
  const std::string comment = absl::StrCat("# ", reason, " See #NUMBER; review by ", date, ".\n");
  if (!level.row.is_object()) return {comment + "if: false\n", level.location};
  if (level.axes.empty())
    return {comment + "# Take this row out of `include`: " + expr::Describe(level.row) + "\n",
            level.row.origin()};
  return {absl::StrCat("exclude:\n  ", comment, "  - ",
                       expr::Describe(expr::Value::Of(expr::Object{KeyMembers(level)})), "\n"),
          level.location};
}

std::string EditCommand(std::string_view job, std::variant<std::string_view, int> event_or_minutes,
                        std::string_view workflow) {
  const auto word = [](std::string_view text) {
    const auto is_plain = [](char c) {
      return absl::ascii_isalnum(c) || absl::StrContains("_-./", c);
    };
    if (std::ranges::all_of(text, is_plain)) return std::string(text);
    return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", R"('\'')"}}), "'");
  };
  const int* minutes = std::get_if<int>(&event_or_minutes);
  std::string flags = minutes != nullptr ? "" : " -e " + word(std::get<0>(event_or_minutes));
  if (!workflow.empty()) flags += " --workflow " + word(workflow);
  const std::string operands =
      " " + word(job) + (minutes != nullptr ? absl::StrCat(" ", *minutes) : "");
  return absl::StrCat("muster edit ", minutes != nullptr ? "timeout" : "exclude",
                      job.starts_with('-') ? flags + " --" + operands : operands + flags);
}

}  // namespace muster::cost
