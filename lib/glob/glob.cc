#include "lib/glob/glob.h"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/base/changes.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"

namespace muster::glob {

absl::StatusOr<Glob::Piece> Glob::ParsePiece(std::string_view& rest) {
  if (absl::ConsumePrefix(&rest, "**/")) return Piece{Piece::Kind::kFolders};
  if (absl::ConsumePrefix(&rest, "**")) return Piece{Piece::Kind::kAnything};
  if (absl::ConsumePrefix(&rest, "*")) return Piece{Piece::Kind::kWithinFolder};
  Piece piece;
  if (absl::ConsumePrefix(&rest, "[")) {
    while (!absl::ConsumePrefix(&rest, "]")) {
      if (rest.empty()) return absl::InvalidArgumentError("its [ is not closed");
      const char32_t first = ConsumeCodePoint(rest);
      const bool range = rest.size() > 1 && rest[1] != ']' && absl::ConsumePrefix(&rest, "-");
      // GitHub does not document a range that runs backwards. Here it matches its first character.
      piece.ranges.emplace_back(first, range ? std::max(ConsumeCodePoint(rest), first) : first);
    }
    if (piece.ranges.empty()) return absl::InvalidArgumentError("its [] is empty");
  } else {
    if (rest[0] == '?' || rest[0] == '+') {
      return absl::InvalidArgumentError(
          absl::StrCat("'", rest.substr(0, 1), "' must follow a character, which it repeats"));
    }
    if (rest.size() > 1) absl::ConsumePrefix(&rest, "\\");
    const char32_t c = ConsumeCodePoint(rest);
    piece.ranges.emplace_back(c, c);
  }
  piece.optional = absl::ConsumePrefix(&rest, "?");
  piece.repeats = !piece.optional && absl::ConsumePrefix(&rest, "+");
  return piece;
}

absl::StatusOr<Glob> Glob::Parse(std::string_view text) {
  Glob glob;
  glob.negated_ = absl::ConsumePrefix(&text, "!");
  glob.text_ = text;
  const auto is_special = [](char c) {
    return c == '*' || c == '?' || c == '+' || c == '[' || c == '\\' || !absl::ascii_isascii(c);
  };
  const auto* special = std::ranges::find_if(text, is_special);
  const bool repeats = special != text.end() && (*special == '?' || *special == '+');
  glob.start_.assign(text.begin(), repeats && special != text.begin() ? special - 1 : special);
  text.remove_prefix(glob.start_.size());
  while (!text.empty()) {
    ASSIGN_OR_RETURN(glob.pieces_.emplace_back(), ParsePiece(text));
  }
  return glob;
}

bool Glob::Piece::Accepts(char32_t c) const {
  if (kind != Kind::kCharacter) return kind != Kind::kWithinFolder || c != '/';
  return std::ranges::any_of(
      ranges, [c](const auto& range) { return c >= range.first && c <= range.second; });
}

bool Glob::Fits(std::string_view name) const {
  if (!absl::ConsumePrefix(&name, start_)) return false;
  if (pieces_.empty()) return name.empty();
  std::u32string characters;
  while (!name.empty()) characters += ConsumeCodePoint(name);
  // reached[i] says whether the pieces so far can match the first i characters.
  std::vector<char> reached(characters.size() + 1);
  reached[0] = 1;
  for (const Piece& piece : pieces_) {
    const bool wild = piece.kind != Piece::Kind::kCharacter;
    bool inside = false;  // The piece can have taken the character before position i.
    bool any = false;
    for (size_t i = 0; i < reached.size(); ++i) {
      const bool starts_here = reached[i] != 0;
      const bool may_end =
          inside && (piece.kind != Piece::Kind::kFolders || characters[i - 1] == '/');
      reached[i] = static_cast<char>(may_end || (starts_here && (wild || piece.optional)));
      any |= reached[i] != 0;
      inside = i < characters.size() && (starts_here || (inside && (wild || piece.repeats))) &&
               piece.Accepts(characters[i]);
    }
    if (!any) return false;
  }
  return reached.back() != 0;
}

std::string Glob::End() const {
  const auto is_plain = [](const Piece& it) {
    return it.ranges.size() == 1 && it.ranges[0].first == it.ranges[0].second &&
           it.ranges[0].first != kInvalidCodePoint && !it.optional && !it.repeats;
  };
  std::string end;
  for (auto piece = std::ranges::find_if_not(std::views::reverse(pieces_), is_plain).base();
       piece != pieces_.end(); ++piece)
    AppendCodePoint(piece->ranges[0].first, end);
  return end;
}

bool Glob::FitsAny(const PathIndex& paths, absl::FunctionRef<bool(const std::string&)> test) const {
  return paths.AnyOf(start_, End(),
                     [&](const std::string& path) { return Fits(path) && test(path); });
}

std::string Glob::Sample() const {
  std::string sample = start_;
  for (const Piece& piece : pieces_) {
    if (piece.kind == Piece::Kind::kCharacter) {
      AppendCodePoint(piece.Accepts('1') ? '1' : piece.ranges.front().first, sample);
    } else if (piece.kind != Piece::Kind::kFolders) {
      sample += sample.empty() ? "x" : "1";
    }
  }
  return sample;
}

bool Selects(std::span<const Glob> globs, std::string_view name) {
  for (const Glob& glob : std::views::reverse(globs)) {
    if (glob.Fits(name)) return !glob.negated();
  }
  return false;
}

bool SelectsAny(std::span<const Glob> globs, const PathIndex& paths) {
  return std::ranges::any_of(globs, [&](const Glob& glob) {
    return !glob.negated() &&
           glob.FitsAny(paths, [&](const std::string& path) { return Selects(globs, path); });
  });
}

}  // namespace muster::glob
