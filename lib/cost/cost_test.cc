#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "lib/cost/join.h"
#include "lib/cost/ledger.h"
#include "lib/cost/prices.h"
#include "lib/cost/timeouts.h"
#include "lib/cost/usage.h"
#include "lib/expr/value.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "tests/support/project.h"

namespace muster::cost {
namespace {

using history::Cause;

std::optional<NamePattern::Match> Fit(const std::string& planned, const std::string& recorded) {
  const plan::Job job{
      .levels = {{.row = expr::Value::Of(expr::Object{{{"timeout", expr::Value::Number(90)}}})}},
      .name = planned,
      .runner = {{"linux.large"}},
      .timeout_minutes = 90};
  return NamePattern(job).Fit(NamePattern::WordsOf(recorded));
}

TEST(NamePattern, RunnerAndTimeoutAreWildcards) {
  EXPECT_EQ(Fit("t (a, linux.large, 90) / j", "t (a, small, 45) / j").value().timeout_minutes, 45);
  EXPECT_FALSE(Fit("t (a, linux.large, 90) / j", "t (b, linux.large, 90) / j"));
  EXPECT_FALSE(Fit("t (a, linux.large, 90) / j", "t (a, linux.large, x) / j"));
  EXPECT_FALSE(Fit("t (a, linux.large, 90)", "t (a, linux.large, 90, more)"));
}

TEST(NamePattern, EitherNameMayBeCut) {
  EXPECT_TRUE(Fit("t (a, linux.la... / j", "t (a, small, 90) / j"));
  EXPECT_TRUE(Fit("t (a, linux.large, 90) / j", "t (a, a.much.longer.la... / j"));
  EXPECT_FALSE(Fit("t (a, linux.la... / j", "t (a, small, 90) / other"));
}

// One run a day of one job, with no workflow available. A negative length is a success.
history::History Nightly(const std::vector<int>& minutes) {
  history::HistoryBuilder builder;
  int64_t day = 0;
  for (const int length : minutes) {
    const history::Time start = ++day * history::kDay;
    builder
        .Add(history::JobRecord{.id = day,
                                .run_id = day,
                                .name = "job",
                                .conclusion = length < 0 ? "success" : "cancelled",
                                .started = start,
                                .completed = start + int64_t{60} * std::abs(length) + day})
        .IgnoreError();
  }
  return std::move(builder).Finish({}, {});
}

size_t CountStuck(const std::vector<int>& minutes) {
  const history::History history = Nightly(minutes);
  return FindTimeouts(Ledger(history, {}, Prices({}, false))).never_finishing.size();
}

TEST(NeverFinishing, NeedsADurationThatRepeatsSinceTheLastSuccess) {
  EXPECT_EQ(CountStuck({60, 61, 60}), 1);
  EXPECT_EQ(CountStuck({-50, 60, 12, 61, 60}), 1);
  EXPECT_EQ(CountStuck({60, 60, 180, 60}), 1);
  EXPECT_EQ(CountStuck({60, 60}), 0);
  EXPECT_EQ(CountStuck({60, 60, 60, -100}), 0);
  EXPECT_EQ(CountStuck({10, 25, 47, 33}), 0);
  EXPECT_EQ(CountStuck({2, 2, 2, 2}), 0);
  EXPECT_EQ(CountStuck({-50, 20, 20, 20}), 0);
}

TEST(NeverFinishing, PassingOnAnotherEventDoesNotHideIt) {
  history::HistoryBuilder builder;
  for (int64_t id = 1; id <= 6; ++id) {
    const bool nightly = id % 2 == 1;
    const history::Time start = id * history::kDay / 2;
    history::JobRecord job{.id = id,
                           .run_id = id,
                           .name = "job",
                           .conclusion = nightly ? "cancelled" : "success",
                           .started = start,
                           .completed = start + (nightly ? 1500 : 60)};
    if (nightly) job.annotations = "The job has exceeded the maximum execution time of 24m0s";
    ASSERT_TRUE(
        builder.Add(job).ok() &&
        builder.Add(history::RunRecord{.id = id, .event = nightly ? "schedule" : "push"}).ok());
  }
  const history::History history = std::move(builder).Finish({}, {});
  const Ledger ledger(history, {}, Prices({}, false));
  EXPECT_EQ(FindTimeouts(ledger).never_finishing.at(0).limit_minutes, 24);
}

TEST(Ledger, ARowThatRanBesideAJobIsNotItsPast) {
  const planner::Project project =
      testing::LoadProject({{".github/workflows/ci.yml",
                             "on: push\njobs: {t: {strategy: {matrix: {os: [new]}}, runs-on: '${{ "
                             "matrix.os }}', steps: []}}"}});
  const std::vector<plan::Plan> plans =
      planner::MakePlans(project, planner::RecordedScenarios(project, {})).value();
  for (const int64_t run : {1, 2}) {
    history::HistoryBuilder builder;
    ASSERT_TRUE(builder
                    .Add(history::JobRecord{
                        .id = 1, .run_id = 1, .name = "t (old)", .conclusion = "success"})
                    .ok());
    ASSERT_TRUE(builder
                    .Add(history::JobRecord{
                        .id = 2, .run_id = run, .name = "t (new)", .conclusion = "success"})
                    .ok());
    const history::History history = std::move(builder).Finish({}, {});
    EXPECT_EQ(Ledger(history, plans, Prices({}, false)).series.size(), run == 1 ? 2 : 1);
  }
}

TEST(Usage, AKilledRunMakesAQuantileALowerBound) {
  const history::History history = Nightly({-10, -10, -10, -10, 60, 60, 60});
  const Ledger ledger(history, {}, Prices({}, false));
  const Usage usage = UsageOf(ledger.series.at(0).entries);
  EXPECT_FALSE(usage.median->at_least);
  EXPECT_TRUE(usage.p90->at_least);
  EXPECT_EQ(ledger.entries.back().cause, Cause::kTimeout);
}

}  // namespace
}  // namespace muster::cost
