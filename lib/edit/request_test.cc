#include "lib/edit/request.h"

#include "absl/time/civil_time.h"
#include "gtest/gtest.h"

namespace muster::edit {
namespace {

TEST(CommandFor, IsQuotedForAShell) {
  EXPECT_EQ(CommandFor({.job = "unit", .timeout_minutes = 55}), "muster edit timeout unit 55");
  EXPECT_EQ(CommandFor({.job = "it's $(x)", .event = "push"}),
            R"(muster edit exclude 'it'\''s $(x)' -e push)");
  EXPECT_EQ(CommandFor({.job = "-O2", .workflows = {"a b.yml"}, .timeout_minutes = 5}),
            "muster edit timeout --workflow 'a b.yml' -- -O2 5");
  EXPECT_EQ(CommandFor({.job = "a",
                        .reason = "It hangs.",
                        .issue = "#1",
                        .review_by = absl::CivilDay(2027, 3, 31)}),
            "muster edit exclude a --issue '#1' --until 2027-03-31 --reason 'It hangs.'");
}

}  // namespace

}  // namespace muster::edit
