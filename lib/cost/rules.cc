#include "lib/cost/rules.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/civil_time.h"
#include "lib/base/containers.h"
#include "lib/catalog/catalog.h"
#include "lib/cost/advice.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"

namespace muster::cost {
namespace {

const plan::CatalogKey* CatalogKeyOf(const plan::Job& job) {
  const auto level = std::ranges::find_if(
      job.levels, [](const plan::Level& it) { return it.catalog_key != nullptr; });
  return level == job.levels.end() || level->catalog_key->is_whole ? nullptr : &*level->catalog_key;
}

// The innermost level with a matrix, or else the job itself.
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

// An expression that is true for the level's row alone.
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

// The timeout that all rows of its matrix have, if they share one.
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

}  // namespace muster::cost
