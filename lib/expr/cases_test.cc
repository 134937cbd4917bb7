#include "lib/expr/cases.h"

#include <array>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"

namespace muster::expr {
namespace {

using ::testing::ElementsAre;

Value Flag(const std::string& name) { return NewUnknown({name}, Unknown::Type::kBoolean); }

std::vector<std::string> InEachCase(const Value& value, const Condition& given = true) {
  std::vector<std::string> texts;
  Cases cases(given);
  for (bool more = true; more; more = cases.Next()) texts.push_back(Display(cases.Settle(value)));
  return texts;
}

TEST(CasesTest, GivesEachCombinationOnce) {
  const Value size = NewUnknownOneOf({"size"}, std::array<std::string, 3>{"s", "m", "l"});
  EXPECT_THAT(InEachCase(Concatenate(std::array{Flag("a"), size, Flag("a")})),
              ElementsAre("truestrue", "truemtrue", "trueltrue", "falsesfalse", "falsemfalse",
                          "falselfalse"));
}

TEST(CasesTest, LeavesOutWhatIsNotGivenAndKeepsOtherUnknowns) {
  const Value choice = Choose(Truth(Flag("a")), Value::String("x"), NewUnknown({"free"}));
  EXPECT_THAT(InEachCase(choice), ElementsAre("x", "${{ free }}"));
  EXPECT_THAT(InEachCase(choice, Truth(Flag("a"))), ElementsAre("x"));
}

TEST(CasesTest, SaysWhenThereAreTooMany) {
  for (const int flags : {4, 5}) {
    Cases cases;
    for (bool more = true; more; more = cases.Next()) {
      for (int i = 0; i < flags; ++i) cases.Settle(Flag(absl::StrCat("f", i)));
    }
    EXPECT_EQ(cases.too_many(), flags == 5);
  }
}

}  // namespace
}  // namespace muster::expr
