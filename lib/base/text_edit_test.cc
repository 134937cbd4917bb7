#include "lib/base/text_edit.h"

#include <array>
#include <cstddef>
#include <string>

#include "gtest/gtest.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/patch.h"
#include "lib/base/source.h"

namespace muster {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

// Replaces the `b` of a file that is stored as `bytes`.
std::string WithTwoLines(const std::string& bytes) {
  Diagnostics diagnostics;
  const auto file = DecodeSource("f", bytes, diagnostics);
  const size_t at = file->text().find('b');
  return Apply(*file, {{Location::Between(*file, at, at + 1), "é\nx"}});
}

TEST(Apply, KeepsTheEncodingAndTheLineEnds) {
  EXPECT_EQ(WithTwoLines("a\nb\n"), "a\né\nx\n");
  EXPECT_EQ(WithTwoLines("a\r\nb"), "a\r\né\r\nx");
  EXPECT_EQ(WithTwoLines("a\nb\r\nc\n"), "a\né\r\nx\r\nc\n");
  EXPECT_EQ(WithTwoLines("a\rb\r"), "a\ré\rx\r");
  EXPECT_EQ(WithTwoLines("\xEF\xBB\xBF"
                         "b"),
            "\xEF\xBB\xBFé\nx");
  EXPECT_EQ(WithTwoLines("\xFF\xFE"
                         "b\0\r\0\n\0"s),
            "\xFF\xFE\xE9\0\r\0\n\0x\0\r\0\n\0"s);
  EXPECT_EQ(WithTwoLines("\xFE\xFF\0b"s), "\xFE\xFF\0\xE9\0\n\0x"s);
  EXPECT_EQ(WithTwoLines("\0\0\xFE\xFF\0\0\0b"s), "\0\0\xFE\xFF\0\0\0\xE9\0\0\0\n\0\0\0x"s);
}

TEST(Overlap, AllowsInsertionsAtOnePlace) {
  const SourceFile file("f", "abc");
  const auto edit = [&](size_t begin, size_t end) {
    return TextEdit{Location::Between(file, begin, end), "x"};
  };
  EXPECT_FALSE(Overlap(edit(1, 1), edit(1, 1)));
  EXPECT_FALSE(Overlap(edit(0, 1), edit(1, 2)));
  EXPECT_TRUE(Overlap(edit(0, 2), edit(1, 1)));
  EXPECT_EQ(Apply(file, {edit(1, 2), edit(1, 1)}), "axxc");
}

TEST(Patch, HasAHunkForEachPlace) {
  const std::array<FileChange, 1> change = {
      {{"a \"b\"", "1\n2\n3\n4\n5\n6\n7\n8\n9", "0\n1\n2\n3\n4\n5\n6\n7\n8\nx"}}};
  EXPECT_EQ(Patch(change), R"(--- "a/a \"b\""
+++ "b/a \"b\""
@@ -1,3 +1,4 @@
+0
 1
 2
 3
@@ -6,4 +7,4 @@
 6
 7
 8
-9
\ No newline at end of file
+x
\ No newline at end of file
)");
}

}  // namespace

}  // namespace muster
