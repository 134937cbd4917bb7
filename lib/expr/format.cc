#include "lib/expr/format.h"

#include <charconv>
#include <cstdint>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "lib/base/unicode.h"
#include "lib/expr/describe.h"

namespace muster::expr {

absl::Status SpendText(std::span<const Value> parts, size_t& budget) {
  size_t bytes = 0;
  for (const Value& part : parts) bytes += RoughLength(part);
  if (bytes > budget)
    return absl::ResourceExhaustedError("The maximum allowed memory size was exceeded");
  budget -= bytes;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<FormatPiece>> SplitFormat(std::string_view pattern, size_t arguments) {
  const auto refuse = [&](std::string_view why) {
    return absl::InvalidArgumentError(
        absl::StrCat("The following format string ", why, ": ", Ellipsize(pattern, 200)));
  };
  std::vector<FormatPiece> pieces;
  std::string text;
  for (std::string_view rest = pattern; !rest.empty();) {
    if (rest[0] != '{' && rest[0] != '}') {
      text += rest[0];
      rest.remove_prefix(1);
    } else if (rest.size() > 1 && rest[1] == rest[0]) {
      text += rest[0];
      rest.remove_prefix(2);
    } else {
      uint8_t position = 0;
      const auto [end, error] = std::from_chars(rest.begin() + 1, rest.end(), position);
      if (rest[0] == '}' || error != std::errc() || end == rest.end() || *end != '}')
        return refuse("is invalid");
      if (position >= arguments) return refuse("references more arguments than were supplied");
      pieces.emplace_back(std::exchange(text, ""));
      pieces.emplace_back(size_t{position});
      rest = {end + 1, rest.end()};
    }
  }
  pieces.emplace_back(std::move(text));
  return pieces;
}

}  // namespace muster::expr
