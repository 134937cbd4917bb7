#include "lib/expr/syntax.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>

#include "gtest/gtest.h"
#include "lib/base/source.h"
#include "lib/expr/parser.h"

namespace muster::expr {
namespace {

Node Tree(std::string_view text) {
  return std::get<Node>(
      Parse(text, {.contexts = {"github", "vars"}}, [](size_t) { return Location(); }));
}

TEST(Node, IsAPathHoweverItIsSpelled) {
  for (const char* same : {"github.event.ref", "GitHub['Event'].REF", "(github.event).ref"})
    EXPECT_TRUE(Tree(same).IsPath("github.event.ref")) << same;
  for (const char* other : {"github.ref", "github.event.ref.x", "vars.event.ref",
                            "github[vars.event].ref", "github.*.ref"})
    EXPECT_FALSE(Tree(other).IsPath("github.event.ref")) << other;
}

std::string ErrorIn(std::string_view text) {
  const Parsed parsed = ParseText(text, {.contexts = {"vars"}}, [](size_t) { return Location(); });
  return std::holds_alternative<SyntaxError>(parsed) ? std::get<SyntaxError>(parsed).message : "";
}

TEST(Parse, RefusesBrokenBraces) {
  EXPECT_EQ(ErrorIn("a ${{ '}}' "), "this ${{ has no closing }}");
  EXPECT_EQ(ErrorIn("a ${{  }}"), "this ${{ }} is empty");
}

TEST(Parse, CaseNeedsADefault) {
  EXPECT_TRUE(ErrorIn("${{ case(true, 1, false, 2) }}").starts_with("Even number of parameters"));
}

TEST(Parse, HasGitHubsLimits) {
  const auto negated = [](int times) { return "${{" + std::string(times, '!') + "1}}"; };
  EXPECT_EQ(ErrorIn(negated(49)), "");
  EXPECT_TRUE(ErrorIn(negated(50)).starts_with("Exceeded max expression depth 50"));
  // The length is in characters, and includes the quotes.
  std::string text;
  for (int i = 0; i < 20'998; ++i) text += "é";
  EXPECT_EQ(ErrorIn("${{'" + text + "'}}"), "");
  EXPECT_EQ(ErrorIn("${{'" + text + "x'}}"), "Exceeded max expression length 21000");
}

}  // namespace
}  // namespace muster::expr
