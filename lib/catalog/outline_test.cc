#include "lib/catalog/outline.h"

#include <optional>
#include <string>
#include <utility>

#include "gtest/gtest.h"
#include "lib/base/source.h"

namespace muster::catalog {
namespace {

class OutlineTest : public testing::Test {
 protected:
  Outline Read(std::string text) { return Outline::Of(file_.emplace("f", std::move(text))); }

 private:
  std::optional<SourceFile> file_;
};

TEST_F(OutlineTest, PlacesEachItemOfAList) {
  const Outline outline = Read("a {\n\tb: ['é', \"x\" 'y'] b: -1 }");
  const Outline& message = outline.Field("a");
  EXPECT_EQ(message.Field("b", 1).text, "xy");
  EXPECT_EQ(message.Field("b", 1).location.ToString(), "f:2:11");
  EXPECT_EQ(message.Field("b", 1).location.text(), "\"x\" 'y'");
  EXPECT_EQ(message.Field("b", 2).text, "-1");
  EXPECT_EQ(message.Field("b", 2).location.text(), "-1");
  EXPECT_EQ(message.location.end_column(), 27);
  EXPECT_EQ(message.Field("missing").location.ToString(), "f:1:1");
}

TEST_F(OutlineTest, ReadsOnPastMistakes) {
  EXPECT_EQ(Read("} a: ] ] b <c: 'x'> d { ").Field("b").Field("c").text, "x");
}

TEST_F(OutlineTest, SurvivesDeepNesting) {
  std::string text;
  for (int i = 0; i < 100'000; ++i) text += "a{";
  EXPECT_EQ(Read(text).All("a").size(), 1);
}

}  // namespace

}  // namespace muster::catalog
