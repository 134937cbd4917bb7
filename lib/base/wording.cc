#include "lib/base/wording.h"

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
#include "absl/strings/str_join.h"
#include "lib/base/unicode.h"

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
    // With every letter changed, or the first and one more, it is another word.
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

}  // namespace muster
