#include "lib/catalog/outline.h"

#include <memory>
#include <string>
#include <utility>

#include "gtest/gtest.h"
#include "lib/base/source.h"

namespace muster::catalog {
namespace {

Outline Read(std::string text) { return Outline::Of(SourceFile::Keep("f", std::move(text))); }

TEST(Outline, PlacesEachItemOfAList) {
  const Outline outline = Read("a {\n\tb: ['é', \"x\" 'y'] b: -1 }");
  const Outline& message = outline.Field("a");
  EXPECT_EQ(message.Field("b", 1).text, "xy");
  EXPECT_EQ(message.Field("b", 1).location.ToString(), "f:2:11");
  EXPECT_EQ(message.Field("b", 2).text, "-1");
  EXPECT_EQ(message.Field("missing").location.ToString(), "f:1:1");
}

TEST(Outline, ReadsOnPastMistakes) {
  EXPECT_EQ(Read("} a: ] ] b <c: 'x'> d { ").Field("b").Field("c").text, "x");
}

TEST(Outline, SurvivesDeepNesting) {
  std::string text;
  for (int i = 0; i < 100'000; ++i) text += "a{";
  EXPECT_EQ(Read(text).All("a").size(), 1);
}

}  // namespace

}  // namespace muster::catalog
