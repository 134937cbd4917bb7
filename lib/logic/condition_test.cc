#include "lib/logic/condition.h"

#include <functional>
#include <memory>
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

TEST(Condition, IsUnknownBeyondTheBoundOfItsSearch) {
  EXPECT_TRUE(Pigeons(4).Decided().is_false());
  EXPECT_FALSE(Pigeons(14).Decided().known());
  EXPECT_FALSE(Pigeons(14).Example());
}

}  // namespace

}  // namespace muster::logic
