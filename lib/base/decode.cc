#include "lib/base/decode.h"

#include <simdutf.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"

namespace muster {
namespace {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)

constexpr size_t kLongestCharacter = 4;

std::string_view ConsumeByteOrderMark(std::string_view& bytes) {
  constexpr auto kMarks = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\xFF\xFE\0\0"sv, "UTF-32LE"},
      {"\0\0\xFE\xFF"sv, "UTF-32BE"},
      {"\xFF\xFE", "UTF-16LE"},
      {"\xFE\xFF", "UTF-16BE"},
      {"\xEF\xBB\xBF", "UTF-8"},
  });
  for (const auto& [mark, encoding] : kMarks) {
    if (absl::ConsumePrefix(&bytes, mark)) return encoding;
  }
  return "UTF-8";
}

template <typename Unit>
std::basic_string<Unit> Units(std::string_view bytes, bool big_endian) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  char* raw = reinterpret_cast<char*>(units.data());
  bytes.copy(raw, units.size() * sizeof(Unit));
  for (size_t i = 0; big_endian && i < units.size(); ++i)
    std::reverse(raw + i * sizeof(Unit), raw + (i + 1) * sizeof(Unit));
  return units;
}

// Removes as much of `bytes` as is valid, and returns it as UTF-8, which may be held in `buffer`.
std::string_view ConsumeValid(std::string_view& bytes, std::string_view encoding,
                              std::string& buffer) {
  if (encoding == "UTF-8") {
    const std::string_view valid = bytes.substr(0, ValidUtf8Length(bytes));
    bytes.remove_prefix(valid.size());
    return valid;
  }
  buffer.resize(2 * bytes.size());
  if (encoding.starts_with("UTF-16")) {
    const std::u16string units = Units<char16_t>(bytes, encoding.ends_with("BE"));
    const size_t valid = simdutf::validate_utf16_with_errors(units.data(), units.size()).count;
    bytes.remove_prefix(valid * sizeof(char16_t));
    buffer.resize(simdutf::convert_valid_utf16_to_utf8(units.data(), valid, buffer.data()));
  } else {
    const std::u32string units = Units<char32_t>(bytes, encoding.ends_with("BE"));
    const size_t valid = simdutf::validate_utf32_with_errors(units.data(), units.size()).count;
    bytes.remove_prefix(valid * sizeof(char32_t));
    buffer.resize(simdutf::convert_valid_utf32_to_utf8(units.data(), valid, buffer.data()));
  }
  return buffer;
}

template <typename Unit>
std::string BytesOf(std::basic_string<Unit> units, size_t count, bool big_endian) {
  const std::string_view native(reinterpret_cast<const char*>(units.data()), count * sizeof(Unit));
  units = Units<Unit>(native, big_endian);
  return {reinterpret_cast<const char*>(units.data()), count * sizeof(Unit)};
}

std::string Encode(std::string_view text, std::string_view encoding) {
  if (encoding == "UTF-8") return std::string(text);
  if (encoding.starts_with("UTF-16")) {
    std::u16string units(text.size(), 0);
    const size_t count = simdutf::convert_utf8_to_utf16(text.data(), text.size(), units.data());
    return BytesOf(std::move(units), count, encoding.ends_with("BE"));
  }
  std::u32string units(text.size(), 0);
  const size_t count = simdutf::convert_utf8_to_utf32(text.data(), text.size(), units.data());
  return BytesOf(std::move(units), count, encoding.ends_with("BE"));
}

}  // namespace

absl::Status Decoder::Decode(std::string_view& bytes, bool last, std::string& text) {
  if (encoding_.empty()) {
    if (bytes.size() < kLongestCharacter && !last) return absl::OkStatus();
    if (bytes.starts_with("\x1f\x8b"))
      return absl::DataLossError("this file is compressed; unpack it first, or pipe it from zcat");
    if (bytes.starts_with("PK\3\4"))
      return absl::DataLossError(
          "this is a zip archive; unpack it first, or save a workbook as CSV");
    encoding_ = ConsumeByteOrderMark(bytes);
  }
  std::string buffer;
  const std::string_view valid = ConsumeValid(bytes, encoding_, buffer);
  const size_t nul = valid.find('\0');
  AppendLines(valid.substr(0, nul), text);
  if (nul != std::string_view::npos) {
    bytes = {};
    return absl::DataLossError(
        "this is a NUL byte, as in UTF-16 without a byte order mark; save the file as UTF-8");
  }
  if (bytes.empty() || (bytes.size() < kLongestCharacter && !last)) return absl::OkStatus();
  if (reads_utf8()) return absl::DataLossError("this is not UTF-8 text; save it as UTF-8");
  return absl::DataLossError(absl::StrCat(
      "this is not ", encoding_, " text, though its byte order mark says so; save it as UTF-8"));
}

void Decoder::AppendLines(std::string_view utf8, std::string& text) {
  while (!utf8.empty()) {
    if (after_carriage_return_) absl::ConsumePrefix(&utf8, "\n");
    const std::string_view line = utf8.substr(0, utf8.find('\r'));
    text += line;
    utf8.remove_prefix(line.size());
    after_carriage_return_ = absl::ConsumePrefix(&utf8, "\r");
    if (after_carriage_return_) text += '\n';
  }
}

std::shared_ptr<const SourceFile> DecodeSource(std::string path, std::string_view bytes,
                                               Diagnostics& diagnostics) {
  Decoder decoder;
  std::string text;
  std::string_view rest = bytes;
  const absl::Status status = decoder.Decode(rest, /*last=*/true, text);
  if (status.ok()) {
    std::string original(bytes == text ? "" : bytes);
    return std::make_shared<SourceFile>(std::move(path), std::move(text), std::move(original));
  }
  const size_t valid = text.size();
  // The message quotes the line.
  if (decoder.reads_utf8()) text += rest.substr(0, rest.find_first_of("\r\n"));
  const auto start =
      std::make_shared<SourceFile>(std::move(path), std::move(text), std::string(bytes));
  diagnostics.Error(Location::AtOffset(*start, valid), std::string(status.message()));
  return nullptr;
}

size_t OriginalOffset(const SourceFile& file, size_t offset) {
  if (&file.bytes() == &file.text()) return offset;
  std::string_view rest = file.bytes();
  const std::string_view encoding = ConsumeByteOrderMark(rest);
  size_t unit = encoding.starts_with("UTF-16") ? 2 : 4;
  if (encoding == "UTF-8") unit = 1;
  std::string crlf(2 * unit, '\0');
  const size_t low_byte = encoding.ends_with("BE") ? unit - 1 : 0;
  crlf[low_byte] = '\r';
  crlf[unit + low_byte] = '\n';
  for (std::string_view text = std::string_view(file.text()).substr(0, offset); !text.empty();) {
    const size_t before = text.size();
    const bool is_pair = ConsumeCodePoint(text) > 0xFFFF && unit == 2;
    size_t units = unit == 1 ? before - text.size() : 1;
    if (is_pair || rest.starts_with(crlf)) units = 2;
    rest.remove_prefix(std::min(units * unit, rest.size()));
  }
  return file.bytes().size() - rest.size();
}

std::string EncodeLike(const SourceFile& file, size_t offset, std::string_view text) {
  std::string_view bytes = file.bytes();
  const std::string_view encoding = ConsumeByteOrderMark(bytes);
  size_t line_end = file.text().find('\n', offset);
  if (line_end == std::string::npos) line_end = file.text().rfind('\n');
  std::string stored_end = Encode("\n", encoding);
  if (line_end != std::string::npos) {
    const size_t begin = OriginalOffset(file, line_end);
    stored_end = file.bytes().substr(begin, OriginalOffset(file, line_end + 1) - begin);
  }
  const std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
  return JoinMapped(lines, stored_end,
                    [&](std::string_view line) { return Encode(line, encoding); });
}

}  // namespace muster
