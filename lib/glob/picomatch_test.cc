#include "lib/glob/picomatch.h"

#include <optional>
#include <string>
#include <string_view>

#include "gtest/gtest.h"

namespace muster::glob {
namespace {

// "yes", "no" or "refused".
std::string Match(std::string_view pattern, std::string_view path,
                  Picomatch::Extglobs extglobs = Picomatch::Extglobs::kOn) {
  const std::optional<Picomatch> glob = Picomatch::Parse(pattern, extglobs);
  if (!glob) return "refused";
  return glob->Matches(path) ? "yes" : "no";
}

TEST(PicomatchTest, TwoStarsCrossFoldersOnlyAsASegmentOrBeforeAnExtension) {
  EXPECT_EQ(Match("a/**/b", "a/b"), "yes");
  EXPECT_EQ(Match("a/**", "a"), "yes");
  EXPECT_EQ(Match("*/**", "a"), "no");
  EXPECT_EQ(Match("a/**.c", "a/b/c.c"), "no");
  EXPECT_EQ(Match("**.c", "a/b/.c.c"), "yes");
  EXPECT_EQ(Match("!**.c", "a/b.c"), "yes");
}

TEST(PicomatchTest, GroupsAndClasses) {
  EXPECT_EQ(Match("{a,b/{c,}}d", "b/d"), "yes");
  EXPECT_EQ(Match("r{2..4}/*", "r3/x"), "yes");
  EXPECT_EQ(Match("[!x]", "y"), "no");
  EXPECT_EQ(Match("p/[slug]/*", "p/[slug]/x"), "yes");
  EXPECT_EQ(Match("caf?", "café"), "yes");
}

TEST(PicomatchTest, Extglobs) {
  EXPECT_EQ(Match("x+(ab|c)", "xabcab"), "yes");
  EXPECT_EQ(Match("!(doc)/**", "docs/a"), "no");
  EXPECT_EQ(Match("!(*.d).ts", "a.d.ts"), "no");
  EXPECT_EQ(Match("!(*.d).ts", "a.ts"), "yes");
  EXPECT_EQ(Match("@(a|b)", "@a", Picomatch::Extglobs::kOff), "yes");
}

TEST(PicomatchTest, RefusesWhatItCannotProve) {
  for (const char* pattern : {"", "!", "!!a", "a|b", "(a", "{a,b", "[a]+", "(?=a)", "a/\\d", "c++",
                              "v{1..3}/a.txt", "[[:alpha:]]", "+(*)", "\"a\""})
    EXPECT_EQ(Match(pattern, "a"), "refused") << pattern;
  EXPECT_FALSE(Picomatch::CanJudge("a/../b"));
  EXPECT_FALSE(Picomatch::CanJudge("a\nb"));
}

TEST(PicomatchTest, DoesNotBacktrack) {
  EXPECT_EQ(Match("*b*a*a*a*a*a*a*a*a*a*a*a*a", std::string(5000, 'a')), "no");
}

TEST(PicomatchTest, StarsBesideADot) {
  EXPECT_EQ(Match("*.*", "a.b"), "yes");
  EXPECT_EQ(Match("*.*", "a."), "no");
  EXPECT_EQ(Match("*.*", "d/a.b"), "no");
  EXPECT_EQ(Match("**/*.*", "d/a.b"), "yes");
  EXPECT_EQ(Match("**/*.*", "d.e/a"), "no");
  EXPECT_EQ(Match("d/a.*", "d/a."), "yes");
  EXPECT_EQ(Match("{a.*,b}", "a.c"), "yes");
  EXPECT_EQ(Match("{a.*,b}", "a."), "no");
}

TEST(PicomatchTest, BracesAroundOneWordAreText) {
  EXPECT_EQ(Match("{a}/*", "{a}/x"), "yes");
  EXPECT_EQ(Match("{a}/*", "a/x"), "no");
}

TEST(PicomatchTest, ACaretNegatesAClass) {
  EXPECT_EQ(Match("[^a-c]x", "dx"), "yes");
  EXPECT_EQ(Match("[^a-c]x", "bx"), "no");
  EXPECT_EQ(Match("a[^b]c", "a/c"), "no");
  EXPECT_EQ(Match("[A-z]", "a"), "refused");
}

TEST(PicomatchTest, ANegationAtTheEndRefusesOnlyWholeNames) {
  EXPECT_EQ(Match("d/!(a)", "d/ab"), "yes");
  EXPECT_EQ(Match("d/!(a)", "d/a"), "no");
  EXPECT_EQ(Match("!(a/b)", "a/c"), "yes");
  EXPECT_EQ(Match("!(a/b)", "a/b"), "no");
}

}  // namespace
}  // namespace muster::glob
