#ifndef MUSTER_LIB_GLOB_PICOMATCH_H_
#define MUSTER_LIB_GLOB_PICOMATCH_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::glob {

// A glob as JavaScript actions read it: picomatch 2.3 with `dot`. It is not the dialect of
// `on.paths`. Matching takes time in proportion to the path's length times the pattern's.
class Picomatch {
 public:
  enum class Extglobs { kOff, kOn };

  // Picomatch lets much of a pattern through to a regular expression, with odd results. This
  // gives nothing for a pattern whose meaning is not sure.
  static std::optional<Picomatch> Parse(std::string_view text, Extglobs extglobs);

  // Whether git could list this path, and JavaScript takes each of its characters for a plain one.
  static bool CanJudge(std::string_view path);

  // With the leading `!` of a negated one.
  const std::string& text() const { return text_; }
  bool negated() const { return negated_; }

  // The plain characters that every path which matches ends with.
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
      kUnless,  // Takes nothing, where none of `choices` starts.
    };

    Kind kind = Kind::kText;
    std::string text;
    std::vector<Sequence> choices;
  };

  // Where it can start so as to stop at one of `ends`. Going backwards lets a look ahead be
  // answered for all offsets at once.
  static Offsets Starts(const Sequence& sequence, std::string_view path, Offsets ends);
  static Offsets Starts(const Piece& piece, std::string_view path, const Offsets& ends);

  std::string text_;
  bool negated_ = false;
  Sequence pieces_;
};

}  // namespace muster::glob

#endif  // MUSTER_LIB_GLOB_PICOMATCH_H_
