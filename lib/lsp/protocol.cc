#include "lib/lsp/protocol.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/base/no_destructor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "re2/re2.h"

namespace muster::lsp {
namespace {

int Utf16Units(char32_t character) { return character > 0xFFFF ? 2 : 1; }

Json PositionOf(const SourceFile& file, size_t offset) {
  const int line = file.LineAt(offset);
  int units = 0;
  for (std::string_view before = file.Line(line).substr(0, offset - file.StartOfLine(line));
       !before.empty();)
    units += Utf16Units(ConsumeCodePoint(before));
  return {{"line", line - 1}, {"character", units}};
}

size_t OffsetOf(const SourceFile& file, const Json& position) {
  const auto number = [&](const char* path) {
    const Json& value = At(position, path);
    return value.is_number_unsigned()
               ? static_cast<int>(std::min<uint64_t>(value.get<uint64_t>(), INT_MAX - 1))
               : 0;
  };
  const int line = number("/line") + 1;
  std::string_view rest = file.Line(line);
  for (int units = number("/character"); units > 0 && !rest.empty();)
    units -= Utf16Units(ConsumeCodePoint(rest));
  return file.StartOfLine(line) + file.Line(line).size() - rest.size();
}

}  // namespace

bool Channel::HasMessage(int milliseconds) const {
  return !unread_.empty() || HasInput(in_, milliseconds);
}

std::optional<Json> Channel::Receive() {
  static constexpr LazyRE2 kLength = {R"((?i)content-length: *(\d+))"};
  constexpr std::string_view kEndOfHeader = "\r\n\r\n";
  while (!absl::StrContains(unread_, kEndOfHeader)) {
    if (!ReadSome(in_, unread_)) return std::nullopt;
  }
  const size_t body = unread_.find(kEndOfHeader) + kEndOfHeader.size();
  uint32_t length = 0;
  RE2::PartialMatch(std::string_view(unread_).substr(0, body), *kLength, &length);
  while (unread_.size() < body + length) {
    if (!ReadSome(in_, unread_)) return std::nullopt;
  }
  Json message = Json::parse(std::string_view(unread_).substr(body, length), nullptr,
                             /*allow_exceptions=*/false);
  unread_.erase(0, body + length);
  return message;
}

void Channel::Send(Json message) const {
  message["jsonrpc"] = "2.0";
  const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  // If the editor is gone, the next read ends the server.
  WriteAll(out_, absl::StrCat("Content-Length: ", body.size(), "\r\n\r\n", body)).IgnoreError();
}

const Json& At(const Json& json, const char* path) {
  static const absl::NoDestructor<Json> kNull;
  const Json::json_pointer pointer(path);
  return json.contains(pointer) ? json[pointer] : *kNull;
}

std::string TextAt(const Json& json, const char* path) {
  const Json& value = At(json, path);
  return value.is_string() ? value.get<std::string>() : "";
}

Json RangeOf(const Location& span) {
  const auto position = [&](size_t offset) {
    return PositionOf(*span.file, span.is_span() ? offset : 0);
  };
  return {{"start", position(span.begin)}, {"end", position(span.end)}};
}

Location SpanAt(const SourceFile& file, const Json& start, const Json& end) {
  return Location::Between(file, OffsetOf(file, start),
                           std::max(OffsetOf(file, start), OffsetOf(file, end)));
}

std::string PathOfUri(std::string_view uri) {
  if (!absl::ConsumePrefix(&uri, "file://")) return "";
  uri.remove_prefix(std::min(uri.find('/'), uri.size()));
  std::string path;
  for (std::string byte; !uri.empty();) {
    const bool is_escape =
        uri[0] == '%' && uri.size() > 2 && absl::HexStringToBytes(uri.substr(1, 2), &byte);
    path += is_escape ? byte[0] : uri[0];
    uri.remove_prefix(is_escape ? 3 : 1);
  }
  return path;
}

}  // namespace muster::lsp
