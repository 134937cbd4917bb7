#include "lib/cron/cron.h"

#include <string_view>

#include "gtest/gtest.h"

namespace muster::cron {
namespace {

double Rate(std::string_view text) { return Cron::Parse(text).value().RunsPerDay(); }

TEST(Cron, CountsRunsPerDay) {
  EXPECT_DOUBLE_EQ(Rate("45 0,8,16 * * *"), 3);
  EXPECT_DOUBLE_EQ(Rate("20/15  3 * * *"), 3);
  EXPECT_DOUBLE_EQ(Rate("0 0 * * Mon-FRI"), 5.0 / 7);
  EXPECT_DOUBLE_EQ(Rate("0 0 1 jan *"), 1 / 365.25);
  EXPECT_DOUBLE_EQ(Rate("0 0 30 2 *"), 0);
}

TEST(Cron, RunsAtMostEveryFiveMinutes) { EXPECT_DOUBLE_EQ(Rate("* * * * *"), 288); }

TEST(Cron, EitherDayFieldIsEnough) { EXPECT_GT(Rate("0 0 1 * 0"), Rate("0 0 * * 0")); }

TEST(Cron, RefusesWhatGitHubDoes) {
  EXPECT_EQ(Cron::Parse("0 0 * * 7").status().message(),
            "invalid cron '0 0 * * 7': the weekday must be from 0 to 6, not '7'");
  for (const char* text :
       {"@daily", "0 0 * *", "5-1 * * * *", "*/0 * * * *", "1, * * * *", "+1 * * * *"}) {
    EXPECT_FALSE(Cron::Parse(text).ok()) << text;
  }
}

}  // namespace

}  // namespace muster::cron
