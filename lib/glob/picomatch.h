// Matches paths as JavaScript actions do: with picomatch 2.3 and its `dot` option. The syntax is
// not that of `on.paths`. Matching takes time in proportion to the path's length times the
// pattern's.

#ifndef MUSTER_LIB_GLOB_PICOMATCH_H_
#define MUSTER_LIB_GLOB_PICOMATCH_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::glob {

class Picomatch {
 public:
  enum class Extglobs { kOff, kOn };

  // Returns nullopt for a pattern whose meaning is uncertain. Picomatch copies much of a pattern
  // into a regular expression, with odd results.
  static std::optional<Picomatch> Parse(std::string_view text, Extglobs extglobs);

  // Whether git could list this path, and JavaScript treats all its characters as ordinary ones.
  static bool CanJudge(std::string_view path);

  // Returns the pattern, including the leading `!` of a negated one.
  const std::string& text() const { return text_; }
  bool negated() const { return negated_; }

  // Returns the literal text that every matching path ends with.
  std::string End() const;

  // A negated pattern matches what the rest of it does not. Requires CanJudge(path).
  bool Matches(std::string_view path) const;

 private:
  class Parser;
  struct Piece;
  using Sequence = std::vector<Piece>;
  using Offsets = std::vector<bool>;  // One for each byte of a path, and one for its end.

  struct Piece {
    enum class Kind {
      kText,
      kOneOf,   // A character of `text`.
      kNoneOf,  // Any other character.
      kWithinFolder,
      kAnything,
      kEnd,
      kChoice,
      kRepeat,  // Any number of `choices`, each of which is one text.
      kUnless,  // A negative lookahead: none of `choices` may start here.
    };

    Kind kind = Kind::kText;
    std::string text;
    std::vector<Sequence> choices;
  };

  // Returns the offsets at which a match can start so as to stop at one of `ends`. Working
  // backwards answers a lookahead for all offsets at once.
  static Offsets Starts(const Sequence& sequence, std::string_view path, Offsets ends);
  static Offsets Starts(const Piece& piece, std::string_view path, const Offsets& ends);

  std::string text_;
  bool negated_ = false;
  Sequence pieces_;
};

}  // namespace muster::glob

#endif  // MUSTER_LIB_GLOB_PICOMATCH_H_
