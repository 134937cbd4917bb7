#include "lib/expr/syntax.h"

#include <cstddef>
#include <string_view>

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

}  // namespace
}  // namespace muster::expr
