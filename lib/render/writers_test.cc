// Tests how the text and Markdown writers align, escape and cut a document.

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "lib/render/document.h"
#include "lib/render/markdown.h"

namespace muster::render {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

TEST(Text, AlignsWideCharactersAndNumbers) {
  const Table table{{"name", "jobs>"}, {{"模型", "7"}, {"a", "12"}}};
  EXPECT_EQ(ToText({table}, /*color=*/false), "name  jobs\n模型     7\na       12\n");
}

TEST(Text, OnlyOurOwnEscapesReachTheTerminal) {
  EXPECT_EQ(ToText({Line{Bad("\x1b[0m")}}, /*color=*/true), "\x1b[31m\\x1b[0m\x1b[0m\n");
  EXPECT_EQ(ToText({Line{"::error::#", "#[x]"}}, /*color=*/false), "\\::error::##\\[x]\n");
}

TEST(Text, AWidthBreaksLinesAndCutsTheWidestCells) {
  EXPECT_EQ(ToText({Line{"one two ", Name("three"), " four five"}}, /*color=*/false, 14),
            "one two three\n  four five\n");
  EXPECT_EQ(ToText({Line{"a-word-with-no-space"}}, /*color=*/false, 14), "a-word-wi...\n");
  const Table table{{"name", "jobs>"}, {{"模型模型模型模型", "7"}, {"a", "12"}}};
  EXPECT_EQ(ToText({table}, /*color=*/false, 16),
            "name      jobs\n模型...      7\na           12\n");
}

TEST(Diagram, OnlyMarkdownHasIt) {
  const Document document = {Diagram{{"Title"}, "flowchart LR\n"}, Line{"Text"}};
  EXPECT_EQ(
      ToMarkdown(document, kCommentBytes),
      "<details><summary>Title</summary>\n\n```mermaid\nflowchart LR\n```\n\n</details>\n\nText\n");
  EXPECT_EQ(ToText(document, /*color=*/false), "Text\n");
  EXPECT_EQ(ToHtml(document), "<p>Text</p>\n");
}

TEST(Markdown, MarkupMentionsAndLinksBecomeCode) {
  EXPECT_EQ(InlineMarkdown({"ask @all, see #1 or www.x.io *now* :tada: a_b"}),
            "ask `@all,` see `#1` or `www.x.io` `*now*` `:tada:` a_b");
  EXPECT_EQ(InlineMarkdown({Name("a|`</code>")}), "<code>a&#124;&#96;&#60;/code&#62;</code>");
  EXPECT_EQ(InlineMarkdown({"1. first"}), "1\\. first");
  EXPECT_EQ(InlineMarkdown({"---"}), "\\---");
}

TEST(Markdown, ASnippetCannotCloseItsFence) {
  EXPECT_EQ(ToMarkdown({Snippet{"```\n"}}, kCommentBytes), "````\n```\n````\n");
}

TEST(Markdown, IsCutAtALineWithItsFoldsClosed) {
  const Section section{{"Title"}, {Items(1000, {{"an item"}})}, /*folded=*/true};
  const std::string markdown = ToMarkdown({section, Line{"The end."}}, 1000);
  EXPECT_LE(markdown.size(), 1000);
  EXPECT_THAT(markdown, HasSubstr("- an item\n\n</details>\n"));
  EXPECT_THAT(markdown, EndsWith(" more lines not shown.</b> `--format text` has everything.\n"));
}

}  // namespace

}  // namespace muster::render
