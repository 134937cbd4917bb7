#include "lib/glob/glob.h"

#include <array>
#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "lib/base/containers.h"

namespace muster::glob {
namespace {

bool Fits(std::string_view pattern, std::string_view name) {
  return Glob::Parse(pattern).value().Fits(name);
}

TEST(GlobTest, OneStarStaysInItsFolder) {
  EXPECT_TRUE(Fits("release/*", "release/1.0"));
  EXPECT_FALSE(Fits("release/*", "release/1/0"));
  EXPECT_FALSE(Fits("*.js", "src/a.js"));
}

TEST(GlobTest, TwoStarsCrossFoldersOrMatchNone) {
  EXPECT_TRUE(Fits("**.js", "src/a.js"));
  EXPECT_TRUE(Fits("docs/**/*.md", "docs/README.md"));
  EXPECT_TRUE(Fits("docs/**/*.md", "docs/a/b/c.md"));
  EXPECT_FALSE(Fits("docs/**/*.md", "other/docs/c.md"));
}

TEST(GlobTest, QuestionMarkAndPlusRepeatWhatPrecedesThem) {
  EXPECT_TRUE(Fits("*.jsx?", "a.js"));
  EXPECT_TRUE(Fits("*.jsx?", "a.jsx"));
  EXPECT_FALSE(Fits("*.jsx?", "a.jsxx"));
  EXPECT_TRUE(Fits("v[0-9]+.[0-9]+", "v10.2"));
  EXPECT_FALSE(Fits("v[0-9]+.[0-9]+", "v.2"));
}

TEST(GlobTest, TheLastPatternThatFitsDecides) {
  const auto globs = Mapped(std::array{"src/**", "!**.md", "src/API.md"},
                            [](const char* text) { return Glob::Parse(text).value(); });
  EXPECT_TRUE(Selects(globs, "src/a.c"));
  EXPECT_FALSE(Selects(globs, "src/a.md"));
  EXPECT_TRUE(Selects(globs, "src/API.md"));
  EXPECT_FALSE(Selects(globs, "a.c"));
}

TEST(GlobTest, ItsSampleFits) {
  for (const char* pattern :
       {"ciflow/trunk/*", "v[0-9]+.[0-9]+.0-rc[0-9]+", "**", "a/**/b?", "é\\*"})
    EXPECT_TRUE(Fits(pattern, Glob::Parse(pattern)->Sample())) << pattern;
}

TEST(GlobTest, ManyStarsDoNotBacktrack) {
  EXPECT_FALSE(Fits("**a**a**a**a**a**a**a**a**a**a**a**a**b", std::string(2000, 'a')));
}

}  // namespace
}  // namespace muster::glob
