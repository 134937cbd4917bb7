#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/civil_time.h"
#include "gtest/gtest.h"
#include "lib/base/date.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"

namespace muster {
namespace {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)

std::string Decoded(std::string_view bytes) {
  Diagnostics diagnostics;
  const auto file = DecodeSource("f", bytes, diagnostics);
  return file != nullptr ? file->text() : diagnostics.all().front().location.ToString();
}

TEST(Decode, TakesFilesAsEditorsSaveThem) {
  EXPECT_EQ(Decoded("\xEF\xBB\xBFé\r\nb\r\n"), "é\nb\n");
  EXPECT_EQ(Decoded("\xFF\xFE\xE9\0\r\0\n\0\x3D\xD8\x00\xDE"sv), "é\n😀");
  EXPECT_EQ(Decoded("\xFE\xFF\0\xE9"sv), "é");
}

TEST(Decode, PlacesTheFirstBadByte) {
  EXPECT_EQ(Decoded("ok\néa\xE9!"), "f:2:3");
  EXPECT_EQ(Decoded("ok\r\r\n\xC3"), "f:3:1");
  EXPECT_EQ(Decoded("\xFF\xFE\n\0x\0\x3D\xD8x\0"sv), "f:2:2");
  EXPECT_EQ(Decoded("\xFF\xFEx\0y"sv), "f:1:2");
  EXPECT_EQ(Decoded("\xFF\xFE\0\0x\0\0\0\0\0\x11\0"sv), "f:1:2");
}

TEST(Decode, DoesNotGuessUtf16) {
  EXPECT_EQ(Decoded("o\0k\0"sv), "f:1:2");
  EXPECT_EQ(Decoded("\0o\0k"sv), "f:1:1");
}

TEST(Decoder, GivesTheSameTextHoweverTheBytesAreCut) {
  for (const std::string_view bytes :
       {"\xEF\xBB\xBF😀\r\n\ré\n"sv, "\xFF\xFE\x3D\xD8\0\xDE\r\0\n\0\r\0\xE9\0\n\0"sv,
        "\xFE\xFF\xD8\x3D\xDE\0\0\r\0\n\0\r\0\xE9\0\n"sv,
        "\xFF\xFE\0\0\0\xF6\1\0\r\0\0\0\r\0\0\0\xE9\0\0\0\n\0\0\0"sv,
        "\0\0\xFE\xFF\0\1\xF6\0\0\0\0\n\0\0\0\r\0\0\0\xE9\0\0\0\r"sv}) {
    for (size_t step = 1; step <= bytes.size(); ++step) {
      Decoder decoder;
      std::string text;
      std::string pending;
      for (size_t at = 0; at < bytes.size(); at += step) {
        pending += bytes.substr(at, step);
        std::string_view rest = pending;
        ASSERT_EQ(decoder.Decode(rest, at + step >= bytes.size(), text), absl::OkStatus());
        pending = std::string(rest);
      }
      EXPECT_EQ(text, "😀\n\né\n") << step;
    }
  }
}

TEST(Escape, NothingActsOnATerminalOrALog) {
  EXPECT_EQ(Printable("a\x1b[2J\n##[error]\u009b\xFF"), R"(a\x1b[2J\n##\[error]\u009b\xff)");
  EXPECT_EQ(DisarmWorkflowCommands("a::b\n  ::error::x\n"), "a::b\n  \\::error::x\n");
  EXPECT_EQ(JsonString("é\n##["), R"("\u00e9\n##\u005b")");
}

TEST(Wording, SuggestsOnlyCloseSpellings) {
  const std::vector<std::string> names = {"dl3", "edsr", "emformer"};
  EXPECT_EQ(ClosestSpelling("edrs", names), "edsr");
  EXPECT_EQ(ClosestSpelling("DL3", names), "dl3");
  EXPECT_EQ(UnknownName("model", "vit", names),
            "unknown model 'vit'; there are dl3, edsr and emformer");
}

TEST(Diagnostic, PutsTheCaretUnderWideCharacters) {
  const SourceFile file("f", "one\n模型 x\n");
  EXPECT_EQ(FormatDiagnostic({.location = Location::AtOffset(file, 11), .message = "bad"}),
            "f:2:4: error: bad\n"
            "  2 | 模型 x\n"
            "    |      ^\n");
}

TEST(Diagnostic, UnderlinesASpanToTheEndOfItsFirstLine) {
  const SourceFile file("f", "a: 模型 x\nnext\n");
  const Location span = Location::Between(file, 3, 14);
  EXPECT_EQ(FormatDiagnostic({.location = span, .message = "bad"}),
            "f:1:4: error: bad\n"
            "  1 | a: 模型 x\n"
            "    |    ^~~~~~\n");
  EXPECT_EQ(span.end_line(), 2);
  EXPECT_EQ(span.end_column(), 3);
}

TEST(Decode, MapsOffsetsBackToTheBytes) {
  // Each input ends with an x, and comes with the number of bytes that the x takes.
  for (const auto& [bytes, size] : std::vector<std::pair<std::string_view, size_t>>{
           {"é\nx", 1},
           {"\xEF\xBB\xBFé\r\n\r\r\n\n🚀x", 1},
           {"\xFF\xFE\xE9\0\r\0\n\0\x3D\xD8\x80\xDEx\0"sv, 2},
           {"\xFE\xFF\0\r\0\r\0\n\0x"sv, 2},
           {"\xFF\xFE\0\0\x80\xF6\x01\0\r\0\0\0\n\0\0\0x\0\0\0"sv, 4}}) {
    Diagnostics diagnostics;
    const auto file = DecodeSource("f", bytes, diagnostics);
    ASSERT_NE(file, nullptr);
    EXPECT_EQ(file->bytes(), bytes);
    EXPECT_EQ(OriginalOffset(*file, file->text().find('x')), bytes.size() - size);
    EXPECT_EQ(OriginalOffset(*file, file->text().size()), bytes.size());
  }
}

TEST(Date, MustExistAndBeWrittenInFull) {
  EXPECT_EQ(ParseDate("2028-02-29"), absl::CivilDay(2028, 2, 29));
  for (const char* text : {"2026-02-29", "2026-1-5", "26-01-05", " 2026-01-5", ""}) {
    EXPECT_EQ(ParseDate(text), std::nullopt) << text;
  }
}

TEST(Unicode, FoldingKeepsAByteThatIsNoCharacter) { EXPECT_EQ(FoldCase("é\xFFz"), "É\xFFZ"); }

TEST(Unicode, TheLimitOfAnEllipsisIsNotInBytes) {
  EXPECT_EQ(Ellipsize("ééééé", 5), "ééééé");
  EXPECT_EQ(Ellipsize("éééééé", 5), "éé...");
}

TEST(Wording, ShowsATabAsAnEscape) { EXPECT_EQ(Printable("a\tb"), "a\\tb"); }

}  // namespace

}  // namespace muster
