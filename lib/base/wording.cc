#include "lib/base/wording.h"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/unicode.h"
#include "nlohmann/json.hpp"

namespace muster {
namespace {

// Counts insertions, deletions, replacements and swaps of neighbours.
int EditDistance(std::string_view a, std::string_view b) {
  std::vector<int> before_last(b.size() + 1);
  std::vector<int> last(b.size() + 1);
  std::vector<int> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = static_cast<int>(i);
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string Count(int64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return absl::StrCat("1 ", singular);
  return plural.empty() ? absl::StrCat(count, " ", singular, "s")
                        : absl::StrCat(count, " ", plural);
}

std::string Enumerate(std::span<const std::string> items, size_t most) {
  if (items.size() <= 1) return absl::StrJoin(items, "");
  if (items.size() > most + 1) {
    return absl::StrCat(absl::StrJoin(items.first(most), ", "), " and ", items.size() - most,
                        " more");
  }
  return absl::StrCat(absl::StrJoin(items.first(items.size() - 1), ", "), " and ", items.back());
}

std::string Quote(std::string_view text) { return absl::StrCat("'", Ellipsize(text, 200), "'"); }

std::string ClosestSpelling(std::string_view word, std::span<const std::string> candidates) {
  constexpr size_t kLongestWord = 200;
  if (word.empty() || word.size() > kLongestWord) return "";
  const std::string lower = absl::AsciiStrToLower(word);
  int best_distance = std::clamp(static_cast<int>(word.size() + 1) / 3, 1, 3) + 1;
  std::string best;
  for (const std::string& candidate : candidates) {
    if (std::abs(std::ssize(candidate) - std::ssize(word)) >= best_distance) continue;
    const int distance = EditDistance(lower, absl::AsciiStrToLower(candidate));
    // If all letters differ, or the first and one more, it is another word and not a typo.
    const bool is_another =
        distance >= std::ssize(word) || (distance > 1 && candidate.size() == word.size() &&
                                         absl::ascii_tolower(candidate[0]) != lower[0]);
    if (distance < best_distance && !is_another) {
      best_distance = distance;
      best = candidate;
    }
  }
  if (!best.empty() || word.size() < 3) return best;
  const auto completes = [&](const std::string& name) { return name.starts_with(word); };
  const bool unique = std::ranges::count_if(candidates, completes) == 1;
  return unique ? *std::ranges::find_if(candidates, completes) : "";
}

std::string DidYouMean(std::string_view word, std::span<const std::string> candidates) {
  const std::string closest = ClosestSpelling(word, candidates);
  return closest.empty() ? "" : absl::StrCat("; did you mean ", Quote(closest), "?");
}

std::string UnknownName(std::string_view kind, std::string_view word,
                        std::span<const std::string> candidates) {
  std::string hint = DidYouMean(word, candidates);
  if (hint.empty() && !candidates.empty()) {
    hint = absl::StrCat(candidates.size() == 1 ? "; there is only " : "; there are ",
                        Enumerate(candidates));
  }
  return absl::StrCat("unknown ", kind, " ", Quote(word), hint);
}

absl::Status Prefixed(std::string_view context, const absl::Status& status) {
  return status.ok() ? status
                     : absl::Status(status.code(), absl::StrCat(context, ": ", status.message()));
}

bool HasWord(std::string_view words, std::string_view word) {
  if (word.empty() || absl::StrContains(word, ' ')) return false;
  for (size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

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
