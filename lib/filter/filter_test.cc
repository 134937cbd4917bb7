#include <array>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/containers.h"
#include "lib/filter/pattern.h"
#include "lib/filter/rules.h"
#include "lib/filter/selector.h"
#include "lib/filter/selector_index.h"

namespace muster::filter {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Patterns Parse(const std::vector<std::string>& texts) {
  return Mapped(texts, [](const std::string& text) { return Pattern::Parse(text); });
}

Selector Select(const std::string& dimension, const std::vector<std::string>& patterns) {
  return {.terms = {{dimension, Parse(patterns)}}};
}

Space Colors() { return {{"color", {{"red", {"warm"}}, {"rose", {"warm", "pale"}}, {"blue"}}}}; }

std::vector<std::string> Picked(const Selector& selector) {
  const Space space = Colors();
  SelectorIndex index(space, std::array{&selector});
  std::vector<std::string> names;
  for (int value = 0; value < 3; ++value) {
    index.MoveTo(std::array{value});
    if (index.Picks(0)) names.push_back(space[0].values[value].name);
  }
  return names;
}

TEST(Pattern, WildcardsMatchWholeCharacters) {
  EXPECT_TRUE(Pattern::Parse("a*c*").Fits("abcabc"));
  EXPECT_TRUE(Pattern::Parse("caf?").Fits("café"));
  EXPECT_FALSE(Pattern::Parse("caf??").Fits("café"));
  EXPECT_FALSE(Pattern::Parse("a").Fits("ab"));
}

TEST(Selector, NegationWinsInAnyOrder) {
  EXPECT_THAT(Picked(Select("color", {"!rose", "r*"})), ElementsAre("red"));
  EXPECT_THAT(Picked(Select("color", {"!rose"})), ElementsAre("red", "blue"));
}

TEST(Selector, PicksByTag) {
  EXPECT_THAT(Picked({.tags = Parse({"warm", "!pale"})}), ElementsAre("red"));
}

TEST(Selector, ExceptionsNest) {
  Selector reds = Select("color", {"r*"});
  reds.exceptions = {Select("color", {"rose"})};
  EXPECT_THAT(Picked({.exceptions = {reds}}), ElementsAre("rose", "blue"));
}

TEST(Selector, PicksNothingWhereItsDimensionIsMissing) {
  EXPECT_THAT(Picked(Select("size", {"!small"})), IsEmpty());
}

TEST(RuleSet, RecordsEveryRuleAndLetsTheLastOverrideWin) {
  const std::vector<Rule> rules = {
      {.kind = Rule::Kind::kKeep, .subject = Select("color", {"r*"})},
      {.kind = Rule::Kind::kExclude, .where = Select("color", {"blue"})},
      {.kind = Rule::Kind::kOverride, .where = Select("color", {"red"}), .settings = {{"a", 1.0}}},
      {.kind = Rule::Kind::kOverride, .settings = {{"a", 2.0}}},
  };
  RuleSet set(Colors(), rules);
  const Decision red = set.Decide(std::array{0});
  EXPECT_THAT(red.kept_by, ElementsAre(&rules.front()));
  EXPECT_EQ(red.Winner("a"), &rules[3]);
  EXPECT_EQ(red.Winner("b"), nullptr);
  EXPECT_THAT(set.Decide(std::array{2}).removed_by, ElementsAre(&rules.front(), &rules[1]));
}

}  // namespace

}  // namespace muster::filter
