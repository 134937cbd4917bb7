#include "lib/yaml/document.h"

#include <map>
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/expr/describe.h"

namespace muster::yaml {
namespace {

// The value under the key `a`, or else the first line of the error.
std::string Read(const std::string& text) {
  Diagnostics diagnostics;
  const auto document = Document::Parse(SourceFile::Keep("f", text), diagnostics);
  if (document == nullptr)
    return diagnostics.all().front().location.ToString() + ": " + diagnostics.all().front().message;
  return expr::Describe(document->root().Find("a")->value);
}

using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(YamlTest, PlainScalarsFollowTheCoreSchema) {
  for (const auto& [written, read] :
       std::map<std::string, std::string>{{"", "null"},
                                          {"~", "null"},
                                          {"NULL", "null"},
                                          {"True", "true"},
                                          {"tRue", "'tRue'"},
                                          {"on", "'on'"},
                                          {"no", "'no'"},
                                          {"3.10", "3.1"},
                                          {"010", "10"},
                                          {"1.", "1"},
                                          {"1e3", "1000"},
                                          {"0x1F", "31"},
                                          {"0o17", "15"},
                                          {"0X1F", "'0X1F'"},
                                          {"1_000", "'1_000'"},
                                          {"1:30", "'1:30'"},
                                          {"2026-01-01", "'2026-01-01'"},
                                          {"'3.10'", "'3.10'"},
                                          {"!!str 1", "'1'"}}) {
    EXPECT_EQ(Read("a: " + written), read) << written;
  }
}

TEST(YamlTest, ARedefinedAnchorReplacesTheEarlierOne) {
  EXPECT_EQ(Read("x: &v 1\ny: &v 2\na: *v"), "2");
}

TEST(YamlTest, MistakesHaveTheirPlace) {
  EXPECT_THAT(Read("a: 1\nA: 2"), StartsWith("f:2:1: "));
  EXPECT_THAT(Read("a: *missing"), StartsWith("f:1:4: "));
  EXPECT_THAT(Read("a: 1\n---\na: 2"), StartsWith("f:2:1: "));
  EXPECT_THAT(Read("a: &x [*x]"), StartsWith("f:1:8: "));
}

TEST(YamlTest, RefusesDeepNesting) {
  EXPECT_THAT(Read("a: " + std::string(100'000, '[')), HasSubstr(absl::StrCat(kMaxDepth)));
}

TEST(YamlTest, RefusesAliasesThatMultiply) {
  std::string text = "k0: &k0 [x, x]\n";
  for (int i = 1; i < 40; ++i) text += absl::Substitute("k$0: &k$0 [*k$1, *k$1]\n", i, i - 1);
  EXPECT_THAT(Read(text), HasSubstr("alias"));
}

}  // namespace
}  // namespace muster::yaml
