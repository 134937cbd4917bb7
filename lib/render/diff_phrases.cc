#include "lib/render/diff_phrases.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/diff/keys.h"
#include "lib/render/document.h"

namespace muster::render {
namespace {

constexpr int kLongestValue = 200;

}  // namespace

Span Shortened(const std::string& text) { return Name(Ellipsize(text, kLongestValue)); }

Line Listed(std::span<const std::string> names, size_t most) {
  const size_t shown = names.size() > most + 1 ? most : names.size();
  Line line;
  for (size_t i = 0; i < shown; ++i) {
    if (i > 0) line += {i + 1 == names.size() ? " and " : ", "};
    line += {names[i].empty() ? Name("''") : Shortened(names[i])};
  }
  return shown == names.size() ? line
                               : line += {absl::StrCat(" and ", names.size() - shown, " more")};
}

Line FromTo(const std::string& before, const std::string& after) {
  constexpr size_t kLongestInFull = 100;
  constexpr size_t kContext = 2;
  const std::vector<std::string_view> a = absl::StrSplit(before, absl::ByAnyChar(" \n"));
  const std::vector<std::string_view> b = absl::StrSplit(after, absl::ByAnyChar(" \n"));
  const size_t head = std::ranges::mismatch(a, b).in1 - a.begin();
  const size_t tail = std::min<size_t>(
      std::ranges::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).in1 - a.rbegin(),
      std::min(a.size(), b.size()) - head);
  const bool is_long = before.size() + after.size() > kLongestInFull;
  if (is_long && head + tail == std::min(a.size(), b.size())) {
    const std::span<const std::string_view> longer = a.size() > b.size() ? a : b;
    const std::array words = {
        absl::StrJoin(longer.subspan(head, longer.size() - head - tail), " ")};
    // Words that start inside braces, as in "}}-${{ b", make no sense without those around them.
    if (words[0].find('{') <= words[0].find('}'))
      return a.size() > b.size() ? GainsAndLoses({}, words) : GainsAndLoses(words, {});
  }
  const size_t context = is_long ? kContext : a.size();
  const size_t skip = head - std::min(head, context);
  const size_t drop = tail - std::min(tail, context);
  const auto middle = [&](std::span<const std::string_view> words) {
    return Listed(std::array{absl::StrCat(
        skip > 0 ? "... " : "", absl::StrJoin(words.subspan(skip, words.size() - skip - drop), " "),
        drop > 0 ? " ..." : "")});
  };
  return Line{" "} + middle(a) + Line{" → "} + middle(b);
}

Line GainsAndLoses(std::span<const std::string> added, std::span<const std::string> removed,
                   size_t most) {
  Line line;
  if (!added.empty()) line += Line{Good(" gains ")} + Listed(added, most);
  if (!removed.empty())
    line += Line{added.empty() ? "" : ", and", Bad(" loses ")} +
            Listed(removed, std::max(most, kMostLosses));
  return line;
}

Line Owners(std::span<const diff::Owner> owners) {
  std::vector<std::string> files;
  std::vector<std::string> ids;
  for (const diff::Owner& owner : owners) {
    AppendUnique(files, BaseName(owner.file));
    if (!owner.job.empty()) AppendUnique(ids, owner.job);
  }
  if (Contains(owners, "", &diff::Owner::job)) return Listed(files);
  return (ids.size() > kMostInLine + 1 ? Line{Count(std::ssize(owners), "job")} : Listed(ids)) +
         Line{Faint(" in ")} + Listed(files, 2);
}

Line ErrorLine(const Diagnostic& error) {
  Line line;
  bool is_code = false;
  const std::string_view message = absl::StripSuffix(error.message, ", so the run does not start");
  for (const std::string_view part : absl::StrSplit(message, '`'))
    line += {Span(std::exchange(is_code, !is_code) ? Style::kName : Style::kPlain, part)};
  return line;
}

}  // namespace muster::render
