#include "lib/base/escape.h"

#include <utf8proc.h>

#include <cmath>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/unicode.h"
#include "nlohmann/json.hpp"

namespace muster {
namespace {

bool IsInvisibleControl(char32_t c) {
  const bool line_or_direction = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || line_or_direction;
}

// The runner trims Unicode white space before it looks for a command.
size_t IndentLength(std::string_view line) {
  for (std::string_view rest = line; !rest.empty();) {
    const size_t offset = line.size() - rest.size();
    const auto c = static_cast<utf8proc_int32_t>(ConsumeCodePoint(rest));
    if (c != '\t' && (c < 0 || utf8proc_category(c) != UTF8PROC_CATEGORY_ZS)) return offset;
  }
  return line.size();
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  printable.reserve(text.size());
  while (!text.empty()) {
    const auto first_byte = static_cast<unsigned char>(text.front());
    const char32_t c = ConsumeCodePoint(text);
    if (c == '\n') {
      printable += "\\n";
    } else if (c == '\t') {
      printable += "\\t";
    } else if (c == kInvalidCodePoint || (c < 0x80 && IsInvisibleControl(c))) {
      absl::StrAppendFormat(&printable, "\\x%02x", first_byte);
    } else if (IsInvisibleControl(c)) {
      absl::StrAppendFormat(&printable, "\\u%04x", static_cast<uint32_t>(c));
    } else if (c == '[' && printable.ends_with("##")) {
      printable += "\\[";
    } else {
      AppendCodePoint(c, printable);
    }
  }
  return printable;
}

std::string DisarmWorkflowCommands(std::string_view lines) {
  std::string disarmed;
  std::string_view separator;
  for (const std::string_view line : absl::StrSplit(lines, '\n')) {
    const size_t indent = IndentLength(line);
    const std::string_view rest = line.substr(indent);
    absl::StrAppend(&disarmed, separator, line.substr(0, indent),
                    rest.starts_with("::") ? "\\" : "", rest);
    separator = "\n";
  }
  return disarmed;
}

std::string JsonString(std::string_view text) {
  const std::string quoted = nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true,
                                                       nlohmann::json::error_handler_t::replace);
  return absl::StrReplaceAll(quoted, {{"##[", "##\\u005b"}});
}

std::string JsonNumber(double number) {
  constexpr double kLargestExactInteger = 9007199254740992;
  if (number == std::trunc(number) && std::abs(number) <= kLargestExactInteger) {
    return absl::StrCat(static_cast<int64_t>(number));
  }
  return nlohmann::json(number).dump();
}

}  // namespace muster
