#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/containers.h"
#include "lib/filter/keys.h"
#include "lib/filter/rules.h"

namespace muster::filter {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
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
  KeyTable table(space);
  const Matcher matcher(selector, table);
  RowKeys row(table, {0});
  std::vector<std::string> names;
  for (int value = 0; value < 3; ++value) {
    row.Set(0, value);
    if (matcher.Picks(row)) names.push_back(space[0].values[value].name);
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
  KeyTable table(Colors());
  const RuleSet set(rules, table);
  const auto decide = [&](int color) {
    RowKeys row(table, {0});
    row.Set(0, color);
    Decision decision;
    set.Decide(row, decision);
    return decision;
  };
  const Decision red = decide(0);
  EXPECT_THAT(red.kept_by, ElementsAre(&rules.front()));
  EXPECT_EQ(red.Winner("a"), &rules[3]);
  EXPECT_EQ(red.Winner("b"), nullptr);
  EXPECT_THAT(decide(2).removed_by, ElementsAre(&rules.front(), &rules[1]));
}

TEST(SelectorIndex, PicksOnceWhatFitsSeveralPatterns) {
  KeyTable table(Colors());
  const SelectorIndex index({{Select("color", {"r*", "*e", "rose"}), table}, {{}, table}}, table);
  RowKeys row(table, {0});
  row.Set(0, 1);
  std::vector<int> picks;
  index.FindPicks(row, picks);
  EXPECT_THAT(picks, ElementsAre(0, 1));
}

Space Models(int count) {
  Space space = {{"model"}, {"backend", {{"cpu"}, {"gpu"}}}};
  for (int i = 0; i < count; ++i)
    space[0].values.push_back({absl::StrCat("m", i, "_"), {absl::StrCat("t", i)}});
  return space;
}

// The steps that one row takes, among rules of each form that names its values.
int64_t StepsAmong(int count) {
  const Space space = Models(count);
  std::vector<Rule> rules;
  Rule all_but_pairs;
  Rule long_list{.where = Select("model", {})};
  for (const Dimension::Value& model : space[0].values) {
    Selector pair = Select("backend", {"gpu"});
    pair.terms.push_back({"model", Parse({model.name})});
    rules.push_back({.where = pair});
    rules.push_back({.kind = Rule::Kind::kDrop, .subject = Select("model", {model.name + "*"})});
    rules.push_back({.where = {.tags = Parse(model.tags), .exceptions = {pair}}});
    all_but_pairs.where.exceptions.push_back(pair);
    long_list.where.terms[0].patterns.push_back({model.name});
  }
  rules.push_back(all_but_pairs);
  rules.push_back(long_list);
  KeyTable table(space);
  const RuleSet set(rules, table);
  RowKeys row(table, {0, 1});
  row.Set(0, count - 1);
  row.Set(1, 1);
  Decision decision;
  set.Decide(row, decision);
  EXPECT_EQ(decision.removed_by.size(), 3);
  return row.steps();
}

TEST(RuleSet, RulesForOtherValuesCostARowNothing) { EXPECT_EQ(StepsAmong(500), StepsAmong(50)); }

TEST(KeyTable, RefusesAComparisonThatWouldNotEnd) {
  KeyTable table({{"model", {{std::string(100'000, 'a')}}}});
  Keys keys;
  table.AddForName("model", {"*" + std::string(50'000, 'a') + "b"}, keys);
  EXPECT_THAT(table.refusal().value_or(Diagnostic()).message, HasSubstr("more than 10000000"));
}

}  // namespace

}  // namespace muster::filter
