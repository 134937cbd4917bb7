#include "lib/base/decode.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_io.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"

namespace muster {
namespace {

// A lone surrogate or half a unit becomes invalid UTF-8, which the caller then locates.
std::string Utf16ToUtf8(std::string_view bytes, std::endian order) {
  std::string text;
  while (!bytes.empty()) AppendCodePoint(ConsumeUtf16(bytes, order), text);
  return text;
}

std::string ToUtf8(std::string_view bytes) {
  if (absl::ConsumePrefix(&bytes, "\xFF\xFE")) return Utf16ToUtf8(bytes, std::endian::little);
  if (absl::ConsumePrefix(&bytes, "\xFE\xFF")) return Utf16ToUtf8(bytes, std::endian::big);
  return std::string(absl::StripPrefix(bytes, "\xEF\xBB\xBF"));
}

}  // namespace

const SourceFile* DecodeSource(std::string path, std::string_view bytes, Diagnostics& diagnostics) {
  std::string text = ToUtf8(bytes);
  if (absl::StrContains(text, '\r')) absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &text);
  const size_t valid = std::min(ValidUtf8Length(text), text.find('\0'));
  const SourceFile& file = SourceFile::Keep(std::move(path), std::move(text));
  if (valid == file.text().size()) return &file;
  diagnostics.Error(Location::AtOffset(file, valid), "this is not UTF-8 text; save it as UTF-8");
  return nullptr;
}

absl::StatusOr<const SourceFile*> ReadSource(const std::string& path) {
  const absl::StatusOr<std::string> bytes = ReadFile(path);
  RETURN_IF_ERROR(Prefixed("cannot read " + path, bytes.status()));
  Diagnostics diagnostics;
  if (const SourceFile* file = DecodeSource(path, *bytes, diagnostics)) return file;
  const Diagnostic& problem = diagnostics.all().front();
  return absl::InvalidArgumentError(
      absl::StrCat(problem.location.ToString(), ": ", problem.message));
}

}  // namespace muster
