#include "lib/expr/unknown.h"

#include <array>
#include <cstddef>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "lib/base/source.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/json.h"
#include "lib/expr/parser.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"

namespace muster::expr {
namespace {

// Evaluates with unknown `vars` and `steps`, and an unknown `tag` that is some tag's ref.
absl::StatusOr<Value> Partly(std::string_view text) {
  const Scope scope{
      .contexts = {
          {{"vars", NewUnknownContext({"vars"}, Unknown::Type::kScalar)},
           {"steps", NewUnknownContext({"steps"}, Unknown::Type::kAny)},
           {"tag", NewAlias({"tag"}, Concatenate(std::array{Value::String("refs/tags/"),
                                                            NewUnknownText({"name"})}))}}}};
  const Vocabulary vocabulary{.contexts = {"vars", "steps", "tag"},
                              .tolerates_unknown_functions = true};
  return Evaluate(std::get<Node>(ParseText(absl::StrCat("${{", text, "}}"), vocabulary,
                                           [](size_t) { return Location(); })),
                  scope);
}

std::string When(std::string_view text) { return Truth(Partly(text).value()).Decided().ToString(); }

TEST(Unknown, AKnownOperandCanDecide) {
  EXPECT_EQ(When("false && vars.A"), "false");
  EXPECT_EQ(When("vars.A && false"), "false");
  EXPECT_EQ(When("vars.A || 'default'"), "true");
  EXPECT_EQ(When("format('x{0}', vars.A)"), "true");
  EXPECT_EQ(When("contains(fromJSON('[]'), vars.A)"), "false");
}

TEST(Unknown, IsNeverNullOrEmpty) {
  EXPECT_EQ(When("vars.A == ''"), "vars.A == ''");
  EXPECT_EQ(When("!steps.a.outputs.b"), "!steps.a.outputs.b");
  EXPECT_EQ(When("contains(steps.*.outcome, 'failure')"), "contains(steps.*.outcome, 'failure')");
  EXPECT_EQ(When("mystery(1)"), "mystery(1)");
}

TEST(Unknown, KeepsWhatIsLeftOfTheExpression) {
  EXPECT_EQ(When("1 == 1 && (vars.A != 'x' || 2 < 1) && !(vars.B || vars.C)"),
            "vars.A != 'x' && !vars.B && !vars.C");
  EXPECT_EQ(When("vars.A && (vars.A || vars.B)"), "vars.A");
  EXPECT_EQ(Display(Partly("format('py{0}', vars.A)").value()), "py${{ vars.A }}");
}

TEST(Unknown, ContradictionsAndTautologiesAreDecided) {
  EXPECT_EQ(When("vars.A == 'x' || vars.A != 'x'"), "true");
  EXPECT_EQ(When("(vars.A || vars.B) && (!vars.A || vars.B) && (vars.A || !vars.B) && (!vars.A || "
                 "!vars.B)"),
            "false");
}

TEST(Unknown, AVariableHasOneValue) {
  EXPECT_EQ(When("vars.A == 'a' && vars.a == 'b'"), "false");
  EXPECT_EQ(When("vars.A == 'a' && vars.A != 'A'"), "false");
  EXPECT_EQ(When("vars.A != 'a' || vars.A != 'b'"), "true");
  EXPECT_EQ(When("startsWith(vars.A, 'ab') && !startsWith(vars.A, 'a')"), "false");
  EXPECT_EQ(When("vars.A == 'a' && !vars.A"), "false");
}

TEST(Unknown, EqualityIsLoose) {
  EXPECT_EQ(When("vars.A == '1' && vars.A == 1"), "vars.A == '1' && vars.A == 1");
  EXPECT_EQ(When("vars.A == '1' && vars.A == '1.0'"), "vars.A == '1' && vars.A == '1.0'");
  EXPECT_EQ(When("vars.A == 'true' && vars.A == true"), "false");
}

// A condition that some value makes true is never called false, and the other way round.
TEST(Unknown, NoValueContradictsADecidedAnswer) {
  const std::vector<std::string> values = {"null",  "true", "false", "0",    "1",
                                           "''",    "' '",  "'0'",   "'1'",  "'1.0'",
                                           "'0x1'", "'a'",  "'AB'",  "'ba'", "'true'"};
  const std::vector<std::string> tests = {"$0 == $1",
                                          "$0 != $1",
                                          "startsWith($0, $1)",
                                          "endsWith($0, $1)",
                                          "contains($0, $1)",
                                          "contains($1, $0)",
                                          "$0",
                                          "format('a{0}', $0) == $1",
                                          "contains(format('{0}b', $0), $1)",
                                          "($0 || 'a') == $1"};
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  const auto atom = [&] {
    const std::string sign = random() % 3 == 0 ? "!(" : "(";
    const std::string& test = tests[random() % tests.size()];
    return absl::StrCat(sign, absl::Substitute(test, "vars.X", values[random() % values.size()]),
                        ")");
  };
  int settled = 0;
  for (int round = 0; round < 4000; ++round) {
    std::string text = atom();
    for (size_t more = random() % 3; more > 0; --more) text += " && " + atom();
    const std::string answer = When(text);
    if (answer != "true" && answer != "false") continue;
    ++settled;
    for (const std::string& value : values)
      ASSERT_EQ(When(absl::StrReplaceAll(text, {{"vars.X", value}})), answer)
          << text << " with " << value;
  }
  EXPECT_GT(settled, 400);
}

TEST(Unknown, AChoiceOfKnownValuesIsFollowedThrough) {
  EXPECT_EQ(When("(vars.A == 1 && 'x' || 'y') == 'y'"), "vars.A != 1");
  EXPECT_EQ(When("(vars.A && 'x' || 'y') == 'z'"), "false");
  EXPECT_EQ(When("contains(fromJSON(case(vars.A == 1, '[1]', '[1, 2]')), 1)"), "true");
}

TEST(Unknown, AKnownPrefixDecides) {
  EXPECT_EQ(When("startsWith(tag, 'refs/tags/')"), "true");
  EXPECT_EQ(When("startsWith(tag, 'refs/heads/') || tag == 'refs/heads/main'"), "false");
  EXPECT_EQ(When("startsWith(tag, 'refs/tags/v')"), "startsWith(tag, 'refs/tags/v')");
}

TEST(Unknown, AnErrorCountsOnlyIfItIsSureToBeReached) {
  EXPECT_TRUE(Partly("vars.A && fromJSON('')").ok());
  EXPECT_FALSE(Partly("tag && fromJSON('')").ok());
}

TEST(Condition, OrderDoesNotMatter) {
  EXPECT_EQ(Truth(*Partly("vars.A && (vars.B || vars.C)")),
            Truth(*Partly("(vars.C || vars.B) && vars.A")));
  EXPECT_NE(Truth(*Partly("vars.A && vars.B")), Truth(*Partly("vars.A || vars.B")));
}

// Whatever the unknowns turn out to be, a decided answer must be the real one.
TEST(Condition, AgreesWithEveryAssignment) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const std::function<std::string(int)> formula = [&](int depth) -> std::string {
    const std::string sign = random() % 3 == 0 ? "!" : "";
    if (depth == 0) return absl::StrCat(sign, "vars.v", random() % 3);
    const std::string left = formula(depth - 1);
    const std::string symbol = random() % 2 == 0 ? " && " : " || ";
    return absl::StrCat(sign, "(", left, symbol, formula(static_cast<int>(random() % depth)), ")");
  };
  for (int round = 0; round < 500; ++round) {
    const std::string text = formula(4);
    const std::string simplified = When(text);
    for (int bits = 0; bits < 8; ++bits) {
      const auto assign = [&](const std::string& it) {
        return absl::StrReplaceAll(it, {{"vars.v0", absl::StrCat(bits & 1)},
                                        {"vars.v1", absl::StrCat(bits & 2)},
                                        {"vars.v2", absl::StrCat(bits & 4)}});
      };
      ASSERT_EQ(When(assign(simplified)), When(assign(text))) << text << " became " << simplified;
    }
  }
}

TEST(Json, IsAsLenientAsGitHub) {
  EXPECT_EQ(Describe(ParseJson(R"([{a: 'x', "A": '\ud83d\ude00',}, /* note */ 0x10,])").value()),
            "[{a: '😀'}, 16]");
  EXPECT_EQ(ParseJson(R"([{"a": "b"])").status().message(),
            "expected ',' or '}' at character 11, before ']'");
  EXPECT_FALSE(ParseJson(std::string(100'000, '[')).ok());
}

TEST(Json, NamesWhatItExpected) {
  EXPECT_TRUE(ParseJson("{: 1}").status().message().starts_with("expected a key"));
  EXPECT_TRUE(ParseJson(R"("\q")").status().message().starts_with("expected a valid escape"));
}

TEST(Value, ALargeObjectFindsItsMembersInAnyCase) {
  Object object;
  for (int i = 0; i < 200; ++i) object.Set(absl::StrCat("key", i), Value::Number(i));
  const Value value = Value::Of(std::move(object));
  ASSERT_NE(value.Find("KEY150"), nullptr);
  EXPECT_EQ(value.Find("KEY150")->number(), 150);
  EXPECT_EQ(value.Find("key200"), nullptr);
}

TEST(Value, AListEqualsOnlyItselfAndPrintsAsAWord) {
  const Value list = ParseJson("[1]").value();
  EXPECT_TRUE(Equals(list, list).is_true());
  EXPECT_TRUE(Equals(list, ParseJson("[1]").value()).is_false());
  EXPECT_EQ(ToText(list), "Array");
}

TEST(Evaluate, KnowsTheNumbersThatAreWords) {
  EXPECT_EQ(When("Infinity > 1e308"), "true");
  EXPECT_EQ(When("NaN == NaN"), "false");
}

TEST(Evaluate, FailsWhereGitHubDoes) {
  EXPECT_EQ(Partly("case('yes', 1, 2)").status().message(),
            "case predicate must evaluate to a boolean value");
  for (const char* text : {"format('{a}', 1)", "format('{0', 1)", "format('a}', 1)"})
    EXPECT_TRUE(absl::StrContains(Partly(text).status().message(), "is invalid")) << text;
  std::string huge = "'0123456789'";
  for (int i = 0; i < 7; ++i) huge = absl::StrCat("format('{0}{0}{0}{0}{0}{0}{0}{0}', ", huge, ")");
  EXPECT_EQ(Partly(huge).status().message(), "The maximum allowed memory size was exceeded");
}

TEST(Unknown, IsShownAsItWasWritten) {
  for (const char* text : {"steps[vars.A]", "(vars.A && vars.B)", "format(vars.A, 1)"})
    EXPECT_EQ(Describe(Partly(text).value()), text);
  EXPECT_EQ(Describe(Partly("vars.A == 1").value()), "(vars.A == 1)");
  EXPECT_EQ(Describe(Partly("vars.A == vars.B").value()), "(vars.A == vars.B)");
  EXPECT_EQ(When("!(vars.A == vars.B)"), "vars.A != vars.B");
  EXPECT_EQ(When("!(vars.A < vars.B)"), "!(vars.A < vars.B)");
}

TEST(Unknown, APropertyIsTheSameInAnyCase) {
  EXPECT_EQ(When("fromJSON(vars.A).key && !fromJSON(vars.A).KEY"), "false");
}

TEST(Unknown, AChoiceOfListsIsSearchedItemByItem) {
  EXPECT_EQ(When(R"(contains(case(vars.A == 1, fromJSON('["ab"]'), vars.B), 'a') && vars.A == 1)"),
            "false");
  EXPECT_EQ(When(R"(!contains(case(vars.A == 1, fromJSON('["A"]'), vars.B), 'a') && vars.A == 1)"),
            "false");
}

}  // namespace

}  // namespace muster::expr
