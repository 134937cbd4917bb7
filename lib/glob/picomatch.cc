#include "lib/glob/picomatch.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "re2/re2.h"

namespace muster::glob {
namespace {

constexpr size_t kLongestPattern = 4096;
constexpr size_t kDeepestGroup = 16;

bool IsIn(char c, std::string_view characters) { return absl::StrContains(characters, c); }

bool HasOnlyPlainCharacters(std::string_view text) {
  static constexpr LazyRE2 kPlain = {R"([ -~\x{a0}-\x{2027}\x{202a}-\x{fefe}\x{ff00}-\x{ffff}]+)"};
  return RE2::FullMatch(text, *kPlain);
}

bool StartsCharacter(std::string_view path, size_t offset) {
  return offset == path.size() || (path[offset] & 0xC0) != 0x80;
}

// Whether the pattern has a form that picomatch is known to garble.
bool IsGarbled(std::string_view pattern) {
  static constexpr LazyRE2 kOdd = {R"("|\*\*\*|//|^\./|\*\*(\{|[@?+!]?\()|[)}]\*\*)"};
  // A pattern with no folder or group takes a shortcut that escapes badly.
  static constexpr LazyRE2 kBadShortcut = {R"([^/()\[\]{}]*(\\|\+\+|\$\$|\^\^)[^/()\[\]{}]*)"};
  // After a range, picomatch rebuilds the pattern and loses the text before punctuation.
  static constexpr LazyRE2 kSoundRange = {R"([\w/*-]*\{\w\.\.\w\}([\w/*-]*|([\w/*-]*\*)?\.\w+))"};
  static constexpr LazyRE2 kRange = {R"(\{.*\.\.)"};
  return RE2::PartialMatch(pattern, *kOdd) || RE2::FullMatch(pattern, *kBadShortcut) ||
         (RE2::PartialMatch(pattern, *kRange) && !RE2::FullMatch(pattern, *kSoundRange));
}

// Returns the characters from `first` to `last`, if both are digits or letters of one case.
std::optional<std::string> Range(char first, char last) {
  for (const std::string_view run :
       {"0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"}) {
    if (IsIn(first, run) && IsIn(last, run) && first <= last)
      return std::string(run.substr(run.find(first), last - first + 1));
  }
  return std::nullopt;
}

}  // namespace

// Each Read function adds to `out`, and returns false to refuse the pattern.
class Picomatch::Parser {
 public:
  Parser(std::string_view text, Extglobs extglobs) : rest_(text), extglobs_(extglobs) {}

  bool ReadAll(Sequence& out) { return ReadSequence(out) && rest_.empty(); }

  // A few whole patterns mean something else unless they are negated.
  bool ReadShortcut(Sequence& out) const {
    static constexpr LazyRE2 kExtensions = {R"(\*\*(\.\w+)+)"};
    if (RE2::FullMatch(rest_, *kExtensions)) {
      out = {{Kind::kAnything}, Text(rest_.substr(2))};
    } else if (rest_ == "*.*" || rest_ == "**/*.*") {
      out = {{rest_ == "*.*" ? Kind::kWithinFolder : Kind::kAnything},
             Text("."),
             {Kind::kNoneOf, "/"},
             {Kind::kWithinFolder}};
    }
    return !out.empty();
  }

 private:
  using Kind = Piece::Kind;

  // Values of `previous_` that are not the character itself.
  static constexpr char kStart = '^';
  static constexpr char kPlain = 'a';

  static Piece Text(std::string_view text) { return {Kind::kText, std::string(text)}; }
  static Piece Choice(std::vector<Sequence> choices) {
    return {Kind::kChoice, "", std::move(choices)};
  }
  static Piece Unless(std::vector<Sequence> choices) {
    return {Kind::kUnless, "", std::move(choices)};
  }
  static Piece End() { return {Kind::kEnd}; }

  static void AddText(std::string_view text, Sequence& out) {
    if (out.empty() || out.back().kind != Kind::kText) out.push_back(Text(""));
    out.back().text += text;
  }

  bool ReadSequence(Sequence& out) {
    while (!rest_.empty() && !IsIn(rest_[0], open_.empty() ? "|)}" : "|)},")) {
      if (!ReadPiece(out)) return false;
    }
    return true;
  }

  bool ReadPiece(Sequence& out) {
    const char c = rest_[0];
    if (c == '?' && IsIn(previous_, "()")) return false;
    if (extglobs_ == Extglobs::kOn && IsIn(c, "@?*+!") && rest_.substr(1).starts_with('('))
      return ReadExtglob(out);
    if (c == '*') return ReadStars(out);
    if (c == '[') return ReadClass(out);
    if (c == '{') return ReadBraces(out);
    if (c == '(') return ReadChoices('(', out.emplace_back(Choice({})).choices);
    if (c == ']' || (c == '+' && (IsIn(previous_, "]){}") || IsIn('(', open_)))) return false;
    if (c == '\\') {
      rest_.remove_prefix(1);
      if (rest_.empty() || !IsIn(rest_[0], "[](){}?+@!|, ")) return false;
    }
    if (c == '?') {
      out.push_back({Kind::kNoneOf, "/"});
    } else {
      AddText(rest_.substr(0, 1), out);
    }
    rest_.remove_prefix(1);
    slash_follows_star_ = c == '/' && previous_ == '*';
    const bool special_dot = c == '.' && (!open_.empty() || IsIn(previous_, "^/"));
    previous_ = c == '/' || special_dot ? c : kPlain;
    return true;
  }

  bool ReadChoices(char opener, std::vector<Sequence>& choices) {
    if (open_.size() == kDeepestGroup) return false;
    open_.push_back(opener);
    do {
      previous_ = rest_[0];
      rest_.remove_prefix(1);
      if (!ReadSequence(choices.emplace_back())) return false;
    } while (rest_.starts_with(opener == '(' ? '|' : ','));
    open_.pop_back();
    previous_ = opener == '(' ? ')' : '}';
    return absl::ConsumePrefix(&rest_, std::string_view(&previous_, 1));
  }

  bool ReadBraces(Sequence& out) {
    static constexpr LazyRE2 kLiteral = {R"((\{[\w-]+\}))"};
    static constexpr LazyRE2 kRange = {R"(\{(\w)\.\.(\w)\})"};
    std::string_view literal;
    char first = 0;
    char last = 0;
    previous_ = '}';
    if (RE2::Consume(&rest_, *kLiteral, &literal)) {
      AddText(literal, out);
      return true;
    }
    if (RE2::Consume(&rest_, *kRange, &first, &last)) {
      const std::optional<std::string> range = Range(first, last);
      if (range) out.push_back({Kind::kOneOf, *range});
      return range.has_value();
    }
    std::vector<Sequence>& choices = out.emplace_back(Choice({})).choices;
    return ReadChoices('{', choices) && choices.size() > 1;
  }

  bool ReadClass(Sequence& out) {
    static constexpr LazyRE2 kClass = {R"(\[(\^?)((?:\w-\w|[\w!.])+-?)\])"};
    std::string_view caret;
    std::string_view body;
    if (!RE2::Consume(&rest_, *kClass, &caret, &body)) return false;
    previous_ = ']';
    std::string members;
    for (std::string_view left = body; !left.empty();) {
      const bool is_range = left.size() > 2 && left[1] == '-';
      const std::optional<std::string> more =
          is_range ? Range(left[0], left[2]) : std::string(1, left[0]);
      if (!more || (left[0] == '-' && left.size() > 1)) return false;
      members += *more;
      left.remove_prefix(is_range ? 3 : 1);
    }
    if (!caret.empty()) {
      out.push_back({Kind::kNoneOf, members + "/"});
      return !body.ends_with('-');
    }
    std::vector<Sequence> choices = {{{Kind::kOneOf, members}}};
    if (!IsIn('-', body) && !IsIn('.', body))
      choices.push_back({Text(absl::StrCat("[", body, "]"))});
    out.push_back(Choice(std::move(choices)));
    return true;
  }

  bool ReadStars(Sequence& out) {
    const bool two = rest_.starts_with("**");
    rest_.remove_prefix(two ? 2 : 1);
    const char before = std::exchange(previous_, '*');
    if (two && IsIn(before, "^/({,")) {
      ReadGlobstar(before, out);
      return true;
    }
    if (before == '.') {
      out.push_back(Unless({{End()}, {Text("/")}, {Text("."), End()}, {Text("./")}}));
    } else if (before == '/') {
      out.push_back(Unless({{End()}}));
    }
    out.push_back({Kind::kWithinFolder});
    return true;
  }

  void ReadGlobstar(char before, Sequence& out) {
    while (rest_ == "/**" || rest_.starts_with("/**/")) rest_.remove_prefix(3);
    const Piece anything = {Kind::kAnything};
    if (before == '/' && rest_.empty() && !slash_follows_star_) {
      out.back().text.pop_back();
      out.push_back(Choice({{Text("/"), anything}, {End()}}));
    } else if (IsIn(before, "^/") && absl::ConsumePrefix(&rest_, "/")) {
      std::vector<Sequence> folders = {{anything, Text("/")}, {}};
      if (before == '/') {
        out.back().text.pop_back();
        folders = {{Text("/"), anything, Text("/")}, {Text("/")}};
        if (!rest_.empty()) folders.push_back({End()});
      }
      out.push_back(Choice(std::move(folders)));
      previous_ = '/';
    } else {
      // Before `|` it is one star, as it is before any text.
      const bool whole = rest_.empty() || IsIn(rest_[0], open_.empty() ? "/" : "/),}");
      out.push_back({whole ? Kind::kAnything : Kind::kWithinFolder});
    }
  }

  bool ReadExtglob(Sequence& out) {
    const char sign = rest_[0];
    rest_.remove_prefix(1);
    const std::string_view from = rest_;
    std::vector<Sequence> choices;
    if (!ReadChoices('(', choices)) return false;
    if (sign == '!') return ReadNegation(from.substr(0, from.size() - rest_.size()), choices, out);
    if (sign == '?') choices.emplace_back();
    if (sign != '*') out.push_back(Choice(choices));
    if (sign == '@' || sign == '?') return true;
    // Later releases of picomatch treat a repeat whose choices overlap as plain text.
    std::string initials;
    for (const Sequence& word : choices) {
      if (word.size() != 1 || word[0].kind != Kind::kText || IsIn(word[0].text[0], initials))
        return false;
      initials += word[0].text[0];
    }
    out.push_back({Kind::kRepeat, "", std::move(choices)});
    return true;
  }

  // `group` is the text of `choices`, with its parentheses.
  bool ReadNegation(std::string_view group, const std::vector<Sequence>& choices, Sequence& out) {
    static constexpr LazyRE2 kExtension = {R"(\.[^\\/.]+)"};
    if (!open_.empty() || IsIn('(', group.substr(1)) || group == "(/)") return false;
    const bool crosses_folders = IsIn('/', group);
    Sequence refused = {Choice(choices)};
    if (IsIn('*', group) && RE2::FullMatch(rest_, *kExtension)) {
      if (IsIn('(', rest_) || !Parser(rest_, extglobs_).ReadAll(refused)) return false;
    } else if (crosses_folders || rest_.empty()) {
      refused.push_back(End());
    }
    out.push_back(Unless({std::move(refused)}));
    out.push_back({crosses_folders ? Kind::kAnything : Kind::kWithinFolder});
    return true;
  }

  std::string_view rest_;
  Extglobs extglobs_;
  std::string open_;  // The brackets of the groups that are open.
  char previous_ = kStart;
  bool slash_follows_star_ = false;
};

std::optional<Picomatch> Picomatch::Parse(std::string_view text, Extglobs extglobs) {
  if (text.size() > kLongestPattern || !HasOnlyPlainCharacters(text)) return std::nullopt;
  Picomatch glob;
  glob.text_ = text;
  const auto starts_negated = [&] {
    return text.starts_with('!') && (extglobs == Extglobs::kOff || !text.starts_with("!("));
  };
  glob.negated_ = starts_negated();
  if (glob.negated_) text.remove_prefix(1);
  absl::ConsumePrefix(&text, "./");
  if (text.empty() || starts_negated() || IsGarbled(text)) return std::nullopt;
  Parser parser(text, extglobs);
  if (!glob.negated_ && parser.ReadShortcut(glob.pieces_)) return glob;
  if (!parser.ReadAll(glob.pieces_)) return std::nullopt;
  return glob;
}

bool Picomatch::CanJudge(std::string_view path) {
  const std::vector<std::string_view> names = absl::StrSplit(path, '/');
  return HasOnlyPlainCharacters(path) && !Contains(names, "") && !Contains(names, ".") &&
         !Contains(names, "..");
}

std::string Picomatch::End() const {
  const Piece& last = pieces_.back();
  // A path that equals the pattern's own text matches too.
  return !negated_ && last.kind == Piece::Kind::kText && text_.ends_with(last.text) ? last.text
                                                                                    : "";
}

bool Picomatch::Matches(std::string_view path) const {
  if (path == text_) return true;
  const Piece& first = pieces_.front();
  if (first.kind == Piece::Kind::kText && !path.starts_with(first.text)) return negated_;
  Offsets end(path.size() + 1);
  end.back() = true;
  return Starts(pieces_, path, std::move(end)).front() != negated_;
}

Picomatch::Offsets Picomatch::Starts(const Sequence& sequence, std::string_view path,
                                     Offsets ends) {
  for (size_t left = sequence.size(); left > 0 && Contains(ends, true); --left)
    ends = Starts(sequence[left - 1], path, ends);
  return ends;
}

Picomatch::Offsets Picomatch::Starts(const Piece& piece, std::string_view path,
                                     const Offsets& ends) {
  using Kind = Piece::Kind;
  std::vector<Offsets> choices;
  if (piece.kind != Kind::kRepeat) {
    choices = Mapped(piece.choices, [&](const Sequence& choice) {
      return Starts(choice, path, piece.kind == Kind::kUnless ? Offsets(ends.size(), true) : ends);
    });
  }
  Offsets starts(ends.size());
  // `next` is where the next character starts.
  const auto starts_at = [&](size_t at, size_t next) -> bool {
    const std::string_view rest = path.substr(at);
    const auto chosen = [&](const Offsets& choice) -> bool { return choice[at]; };
    switch (piece.kind) {
      case Kind::kText:
        return rest.starts_with(piece.text) && ends[at + piece.text.size()];
      case Kind::kOneOf:
      case Kind::kNoneOf:
        return !rest.empty() && ends[next] &&
               IsIn(rest[0], piece.text) == (piece.kind == Kind::kOneOf);
      case Kind::kWithinFolder:
        return ends[at] || (starts[next] && !rest.starts_with('/'));
      case Kind::kAnything:
        return ends[at] || starts[next];
      case Kind::kEnd:
        return ends[at] && rest.empty();
      case Kind::kChoice:
        return std::ranges::any_of(choices, chosen);
      case Kind::kUnless:
        return ends[at] && std::ranges::none_of(choices, chosen);
      case Kind::kRepeat:
        return ends[at] || std::ranges::any_of(piece.choices, [&](const Sequence& word) {
                 return rest.starts_with(word[0].text) && starts[at + word[0].text.size()];
               });
    }
    return false;
  };
  size_t next = path.size();
  for (size_t at = ends.size(); at-- > 0;) {
    if (StartsCharacter(path, at)) starts[at] = starts_at(at, std::exchange(next, at));
  }
  return starts;
}

}  // namespace muster::glob
