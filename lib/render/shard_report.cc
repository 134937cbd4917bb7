#include "lib/render/shard_report.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/render/document.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"
#include "lib/shard/durations.h"
#include "lib/shard/sizing.h"
#include "lib/shard/suite.h"

namespace muster::render {
namespace {

using shard::Seconds;

double Excess(const shard::Split& split) {
  return split.lower_bound == 0 ? 0 : Seconds(split.longest()) / Seconds(split.lower_bound) - 1;
}

Document TargetLines(const shard::Sizing& sizing, const shard::Budget& budget) {
  const int64_t count = std::ssize(sizing.split.shards);
  Document lines = {Line{Strong(Count(count, "shard")), ": the longest job takes ",
                         Duration(sizing.longest_job_seconds),
                         sizing.fits ? Good(", within") : Bad(", over"), " the target of ",
                         Duration(budget.target_seconds), "."}};
  if (count > 1) {
    lines.emplace_back(
        budget.setup_seconds == 0
            ? Line{"Each extra shard costs one more job set-up. To count those minutes, give "
                   "--setup-minutes."}
            : Line{"Setting up ", Count(count - 1, "more job"), " takes ",
                   Decimal(shard::ExtraSeconds(count, budget) / 60),
                   " extra runner minutes a run."});
  }
  if (sizing.too_long.empty()) return lines;
  lines.emplace_back(Capped(Mapped(sizing.too_long,
                                   [](const shard::Suite::Test* test) {
                                     return Item{{Name(test->id), Bad(" alone exceeds the target"),
                                                  ": it takes ", Duration(Seconds(test->time))}};
                                   }),
                            10));
  return lines;
}

}  // namespace

std::string DistanceToBound(const shard::Suite& suite, const shard::Split& split) {
  if (!suite.is_timed()) return "No test has a timing, so they are split by count.";
  std::string text = absl::StrFormat("The longest shard is %.2f%% above the lower bound of %s.",
                                     100 * Excess(split), Duration(Seconds(split.lower_bound)));
  if (suite.estimated() > 0)
    absl::StrAppend(&text, " The time of ", Count(suite.estimated(), "test is", "tests is"),
                    " estimated.");
  return text;
}

Document SplitDocument(const shard::Suite& suite, const shard::Sizing& sizing,
                       const shard::Budget& budget) {
  Table table{.titles = {"shard>", "tests>", "test time>"}};
  for (const shard::Shard& shard : sizing.split.shards) {
    table.rows.push_back(
        {absl::StrCat(table.rows.size() + 1), Thousands(std::ssize(shard.tests)),
         suite.is_timed() ? Duration(Seconds(shard.time)) : std::string(kUnknownCell)});
  }
  Document document = {std::move(table), Line{DistanceToBound(suite, sizing.split)}};
  if (budget.target_seconds > 0) Append(document, TargetLines(sizing, budget));
  return document;
}

std::string SplitJson(const shard::Suite& suite, const shard::Sizing& sizing,
                      const shard::Budget& budget, std::optional<int> index) {
  const shard::Split& split = sizing.split;
  Json json = {{"shards", Json::array()},
               {"count", split.shards.size()},
               {"estimated_tests", suite.estimated()}};
  for (int i = 1; i <= std::ssize(split.shards); ++i) {
    if (index.value_or(i) != i) continue;
    Json& shard =
        json["shards"].emplace_back(Json{{"index", i}, {"tests", split.shards[i - 1].tests}});
    if (suite.is_timed()) shard["seconds"] = Number(Seconds(split.shards[i - 1].time));
  }
  if (suite.is_timed())
    json.update({{"lower_bound_seconds", Number(Seconds(split.lower_bound))},
                 {"above_lower_bound", Number(Excess(split))}});
  if (budget.target_seconds > 0) {
    json.update({{"fits", sizing.fits},
                 {"longest_job_seconds", Number(sizing.longest_job_seconds)},
                 {"too_long", Mapped(sizing.too_long, &shard::Suite::Test::id)}});
    if (budget.setup_seconds > 0)
      json["extra_runner_minutes"] =
          Number(shard::ExtraSeconds(std::ssize(split.shards), budget) / 60);
  }
  return Dump(json);
}

}  // namespace muster::render
