#include "lib/yaml/document.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/expr/describe.h"
#include "lib/yaml/scalar.h"

namespace muster::yaml {
namespace {

std::string Show(const Node& node) {
  if (node.is_scalar())
    return node.value.is_string() ? "'" + node.value.string() + "'" : expr::Describe(node.value);
  std::vector<std::string> parts;
  parts.reserve(node.items.size() + node.entries.size());
  for (const Node* item : node.items) parts.push_back(Show(*item));
  for (const Node::Entry& entry : node.entries)
    parts.push_back(entry.name + "=" + Show(*entry.value));
  return absl::StrCat(node.is_mapping() ? "{" : "[", absl::StrJoin(parts, " "),
                      node.is_mapping() ? "}" : "]");
}

// The value under the key `a`, or else the first line of the error.
std::string Read(const std::string& text) {
  Diagnostics diagnostics;
  const SourceFile file("f", text);
  const auto document = Document::Parse(file, diagnostics);
  if (document == nullptr)
    return diagnostics.all().front().location.ToString() + ": " + diagnostics.all().front().message;
  return Show(*document->root().Find("a"));
}

// Where the `X` in the value under the key `a` is said to be written.
std::string PlaceOfX(const std::string& text) {
  Diagnostics diagnostics;
  const SourceFile file("f", text);
  const auto document = Document::Parse(file, diagnostics);
  if (document == nullptr) return diagnostics.all().front().message;
  const Node& node = *document->root().Find("a");
  ScalarLocator locate(node.value.string(), node.location);
  return locate(node.value.string().find('X')).ToString();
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

TEST(YamlTest, AKeyInBracesNeedsNoValue) {
  EXPECT_EQ(Read("a: {b:, c: 1, 'd':, e:}"), "{b=null c=1 d=null e=null}");
  EXPECT_EQ(Read("a: [b:, c:]"), "[{b=null} {c=null}]");
}

TEST(YamlTest, AnItemMayStartWithAColon) {
  EXPECT_EQ(Read("a: [:app, :lib:it's, ::1, {\"b\":2}]"), "[':app' ':lib:it's' '::1' {b=2}]");
}

TEST(YamlTest, AnAnchorMayHaveAnyName) {
  EXPECT_EQ(Read("x: [&os.1 1, &os_1 2, &os/1 3, &0 4, &é 5, &è 6, &n@2 7]\n"
                 "a: [*os.1, *os_1, *os/1, *0, *é, *è, *n@2]"),
            "[1 2 3 4 5 6 7]");
  EXPECT_EQ(Read("a: &b:c d"), "'d'");
  EXPECT_EQ(Read("x: &k.1 b\na: {*k.1: 1}"), "{b=1}");
  std::string text = "x: &v.1 1\n";
  for (int i = 0; i < 5'000; ++i) absl::StrAppend(&text, "k", i, ": *v.1\n");
  EXPECT_EQ(Read(text + "a: *v.1"), "1");
  EXPECT_EQ(Read("a: **/*.js"),
            "f:1:4: unknown anchor '*/*.js'; text that starts with '*' needs quotes");
}

TEST(YamlTest, EscapesMayBeSurrogatePairs) {
  EXPECT_EQ(Read(R"(a: "\ud83d\uDE80 \\ud83d \u00e9 \ud83d")"), "'🚀 \\ud83d é \uFFFD'");
}

TEST(YamlTest, TabsMayBeAnywhereButInIndentation) {
  EXPECT_EQ(Read("a:\n  - b: | # 1\n\n      \tx\n      y\n"), "[{b='\n\tx\ny\n'}]");
  EXPECT_EQ(Read("a: >-\n  \tx\n  y\n  z\n"), "'\tx\ny z'");
  EXPECT_EQ(Read("a:\n-\tx\n\t\n\t# note\n- y\n"), "['x' 'y']");
  EXPECT_THAT(Read("a:\n\tb: 1"), StartsWith("f:2:1: "));
}

TEST(YamlTest, RespellingLeavesTextAlone) {
  for (const std::string written :
       {"ls *.js &a.b {c:, d::} [:e] \\ud83d", "':, *.é'", "\"*.js\"", R"("\\ud83d")", ":,",
        "|\n  cat |\n  \t*.js\n  \t\n  -\t\U0010FFFD\n", ">\n  b:,\n\n   c\n  d"}) {
    EXPECT_THAT(Read("a: " + written), StartsWith("'"));
    EXPECT_EQ(Read("x: &x.1 {y:}\na: " + written), Read("a: " + written));
  }
}

// YAML 1.2 forbids these, but workflows have them.
TEST(YamlTest, TakesLooseCommentsAndIndentation) {
  EXPECT_EQ(Read("a: [b]#, c]"), "['b']");
  EXPECT_EQ(Read("a:\n  b: [\n  'c\n  d',\n]"), "{b=['c d']}");
}

TEST(YamlTest, RespellingMovesNoMistake) {
  EXPECT_THAT(Read(R"(a: {b:, c: &é.long "\ud83d\ude80", B: 1})"), StartsWith("f:1:36: 'B'"));
  EXPECT_THAT(Read(R"(a: ["\ud83d\ude80", @])"), StartsWith("f:1:21: "));
  EXPECT_THAT(Read("- {b:, c: &d.e @}"), StartsWith("f:1:16: "));
  EXPECT_THAT(Read("é: &b.c 1\nd: \x01"), StartsWith("f:2:4: "));
  EXPECT_THAT(Read("x: &b.c 1\na: 'd\n\n"), HasSubstr("starts on line 2"));
}

TEST(YamlTest, OnlyLineFeedsCountAsLines) {
  EXPECT_THAT(Read("b: 'c\u2028 d'\na: *e"), StartsWith("f:2:4: "));
}

TEST(ScalarLocatorTest, SeesThroughEscapesQuotesAndAnchors) {
  EXPECT_EQ(PlaceOfX(R"(a: "\ud83d\ude80\u00e9\x41\n\x20\"\\ X A é")"), "f:1:38");
  EXPECT_EQ(PlaceOfX(R"(a: "b \x58")"), "f:1:7");
  EXPECT_EQ(PlaceOfX("a: \"b\\\n  \\ X\""), "f:2:5");
  EXPECT_EQ(PlaceOfX("a: '''é'' X'"), "f:1:11");
  EXPECT_EQ(PlaceOfX("a: &X.1 !!str X"), "f:1:15");
  EXPECT_EQ(PlaceOfX("a: &b > # X\n  c\n\n  # X"), "f:4:5");
}

TEST(YamlTest, NodesEndWithTheirLastCharacter) {
  for (const std::string written : {"é", "'b '", "&x !!str b", "|\n  b\n\n  c", "[b, c: d]",
                                    "{b:, c: 1}", "b: [1]\n  c:", "- b\n  - c: *y", "b\n  c"}) {
    const SourceFile file("f", "y: &y 1\na:\n  " + written + "\n\n# end\nz: 1\n");
    Diagnostics diagnostics;
    const auto document = Document::Parse(file, diagnostics);
    ASSERT_NE(document, nullptr) << written;
    EXPECT_EQ(document->root().Find("a")->location.text(), written);
  }
}

TEST(YamlTest, KeepsCommentsButNoTextThatLooksLikeOne) {
  const SourceFile file("f",
                        "# 1\na: don't # 2 # too\nb: | # 3\n  # no\nc: ['x # no', y#no] # 4\n# 5");
  Diagnostics diagnostics;
  const auto document = Document::Parse(file, diagnostics);
  std::vector<std::string> comments;
  for (const Location& it : document->comments()) comments.emplace_back(it.text());
  EXPECT_THAT(comments, ::testing::ElementsAre("# 1", "# 2 # too", "# 3", "# 4", "# 5"));
  EXPECT_EQ(document->CommentOn(3).text(), "# 3");
  EXPECT_FALSE(document->CommentOn(4).known());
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
