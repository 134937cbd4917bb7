#include "lib/logic/condition.h"

#include <array>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "lib/logic/variable.h"

namespace muster::logic {
namespace {

struct Named final : Variable {
  bool SameAs(const Variable& other, Comparer& /*comparer*/) const override {
    return name == static_cast<const Named&>(other).name;
  }
  void Print(const logic::Test& test, bool holds, std::string& text) const override {
    absl::StrAppend(&text, holds ? "" : "!", name, test.written.empty() ? "" : ":", test.written);
  }

  std::string name;
};

logic::Test Is(const std::string& text) {
  return {logic::Test::Kind::kEqualsText, text, text, std::nan("")};
}

// With `collides`, all variables have one hash.
Condition Holds(const std::string& name, const logic::Test& test = {}, const Domain& domain = {},
                bool collides = false) {
  const auto variable = std::make_shared<Named>();
  variable->name = name;
  variable->domain = domain;
  variable->hash = collides ? 0 : std::hash<std::string>()(name);
  return Condition::Of({variable, test});
}

// Returns the condition that `count` pigeons each have their own hole, out of `count - 1`.
Condition Pigeons(int count) {
  std::vector<Condition> all;
  const auto sits = [](int pigeon, int hole) { return Holds(absl::StrCat(pigeon, " in ", hole)); };
  for (int pigeon = 0; pigeon < count; ++pigeon) {
    Condition somewhere = false;
    for (int hole = 1; hole < count; ++hole) {
      somewhere = somewhere | sits(pigeon, hole);
      for (int other = 0; other < pigeon; ++other)
        all.push_back(!(sits(pigeon, hole) & sits(other, hole)));
    }
    all.push_back(somewhere);
  }
  return Condition::All(all);
}

TEST(Condition, NothingIsEqualBecauseItsHashIs) {
  const Condition a = Holds("a", {}, {}, /*collides=*/true);
  const Condition b = Holds("b", {}, {}, /*collides=*/true);
  ASSERT_EQ(a.hash(), b.hash());
  EXPECT_NE(a, b);
  EXPECT_TRUE((a & !b).CanHold());
  EXPECT_FALSE(a.Implies(b));
}

TEST(Condition, ADomainLimitsAVariable) {
  const Domain two{.type = Domain::Type::kText, .values = {Is("A"), Is("B")}};
  EXPECT_TRUE(Holds("x", Is("C"), two).is_false());
  EXPECT_TRUE((!Holds("x", Is("A"), two)).IsEquivalentTo(Holds("x", Is("B"), two)));
  EXPECT_FALSE((!Holds("x", Is("A"))).Implies(Holds("x", Is("B"))));
}

TEST(Condition, GivesAnExample) {
  const Condition condition = (Holds("x", Is("A")) | Holds("y")) & Holds("x", Is("B"));
  const std::vector<Condition> example = condition.Example().value_or(std::vector<Condition>());
  EXPECT_EQ(Condition::All(example).ToString(), "x:B && y");
  EXPECT_FALSE((condition & !Holds("y")).Example());
}

TEST(Condition, KnowsWhichTestsOfOneValueCanHoldTogether) {
  using enum logic::Test::Kind;
  const auto x = [](logic::Test::Kind kind, const std::string& text, double number = NAN) {
    return Holds("x", {kind, text, text, number});
  };
  struct Case {
    Condition condition;
    bool can_hold;
  };
  for (const auto& [condition, can_hold] : std::vector<Case>{
           {x(kEqualsText, "A") & x(kEqualsText, "B"), false},
           {x(kEqualsText, "A") & !Holds("x"), false},
           {x(kEqualsText, "AB") & x(kStartsWith, "A") & x(kEndsWith, "B"), true},
           {x(kEqualsText, "AB") & x(kContains, "C"), false},
           {x(kStartsWith, "A") & x(kStartsWith, "B"), false},
           {x(kStartsWith, "A") & !x(kStartsWith, "AB"), true},
           {x(kStartsWith, "AB") & !x(kStartsWith, "A"), false},
           {x(kStartsWith, "AB") & !x(kContains, "B"), false},
           {x(kEndsWith, "A") & x(kEndsWith, "B"), false},
           {x(kEndsWith, "AB") & x(kEndsWith, "B"), true},
           {x(kEndsWith, "AB") & !x(kEndsWith, "B"), false},
           // A list can hold the item AB without the item B.
           {x(kContains, "AB") & !x(kContains, "B"), true},
           {x(kEqualsNumber, "1", 1) & x(kEqualsNumber, "2", 2), false},
           {x(kEqualsNumber, "1", 1) & x(kStartsWith, "Z"), false},
           // The number 1 equals both texts, and the text "0" is truthy.
           {x(kEqualsText, "1", 1) & x(kEqualsText, "1.0", 1), true},
           {x(kEqualsNumber, "0", 0) & Holds("x"), true},
       })
    EXPECT_EQ(condition.CanHold(), can_hold) << condition.ToString();
}

// A formula over three variables that are A, B or something else, and its truth for each of them.
struct Tabled {
  Condition condition;
  std::bitset<27> table;
};

Tabled RandomFormula(std::mt19937& random, int depth) {
  if (depth > 0) {
    const Tabled a = RandomFormula(random, depth - 1);
    const Tabled b = RandomFormula(random, depth - 1);
    const Tabled both{a.condition & b.condition, a.table & b.table};
    return random() % 3 == 0 ? both : Tabled{!both.condition, ~both.table};
  }
  const size_t place = std::array{1, 3, 9}[random() % 3];
  const size_t value = random() % 2;
  Tabled atom{Holds(absl::StrCat("x", place), Is(value == 0 ? "A" : "B"))};
  for (size_t row = 0; row < atom.table.size(); ++row) atom.table[row] = row / place % 3 == value;
  return atom;
}

TEST(Condition, AgreesWithATruthTable) {
  for (int seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const Tabled a = RandomFormula(random, 1 + seed % 5);
    const Tabled b = RandomFormula(random, 1 + seed % 3);
    SCOPED_TRACE(a.condition.ToString() + " and " + b.condition.ToString());
    EXPECT_EQ(a.condition.Decided().is_false(), a.table.none());
    EXPECT_EQ(a.condition.Decided().is_true(), a.table.all());
    EXPECT_EQ(a.condition.Implies(b.condition), (a.table & ~b.table).none());
    EXPECT_EQ(a.condition.IsEquivalentTo(b.condition), a.table == b.table);
  }
}

TEST(Condition, IsUnknownBeyondTheBoundOfItsSearch) {
  EXPECT_TRUE(Pigeons(4).Decided().is_false());
  EXPECT_FALSE(Pigeons(14).Decided().known());
  EXPECT_FALSE(Pigeons(14).Example());
}

TEST(Condition, OnlyAFullSearchLooksIntoALargePart) {
  const auto contradiction = [](int count) {
    std::vector<Condition> parts;
    parts.reserve(count);
    for (int i = 0; i < count; ++i) parts.push_back(Holds(absl::StrCat("v", i), Is("x")));
    return Condition::All(parts) & Holds("v0", Is("y"));
  };
  EXPECT_TRUE(contradiction(20).Decided().is_false());
  EXPECT_FALSE(contradiction(60).Decided().known());
  EXPECT_FALSE(contradiction(60).CanHold());
}

}  // namespace

}  // namespace muster::logic
