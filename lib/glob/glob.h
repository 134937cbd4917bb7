// Matches names against the patterns of a workflow's branch, tag and path filters.

#ifndef MUSTER_LIB_GLOB_GLOB_H_
#define MUSTER_LIB_GLOB_GLOB_H_

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "lib/base/changes.h"

namespace muster::glob {

// One pattern. As in a regular expression, `?` and `+` apply to the character before them.
class Glob {
 public:
  static absl::StatusOr<Glob> Parse(std::string_view text);

  // Returns the pattern without the leading `!` of a negated one.
  const std::string& text() const { return text_; }
  bool negated() const { return negated_; }

  // Every matching name starts with start(). A plain pattern consists of nothing else.
  const std::string& start() const { return start_; }
  bool is_plain() const { return pieces_.empty(); }

  // Returns the literal text that every matching name ends with.
  std::string End() const;

  // Whether the whole of `name` matches. A leading `!` is ignored.
  bool Fits(std::string_view name) const;

  // Whether any of the paths matches and passes `test`.
  bool FitsAny(const PathIndex& paths, absl::FunctionRef<bool(const std::string&)> test) const;

  // Returns an example of a matching name.
  std::string Sample() const;

 private:
  struct Piece {
    enum class Kind { kCharacter, kWithinFolder, kAnything, kFolders };

    bool Accepts(char32_t c) const;

    Kind kind = Kind::kCharacter;
    std::vector<std::pair<char32_t, char32_t>> ranges;
    bool optional = false;
    bool repeats = false;
  };

  static absl::StatusOr<Piece> ParsePiece(std::string_view& rest);

  std::string text_;
  bool negated_ = false;
  std::string start_;
  std::vector<Piece> pieces_;  // The pattern after `start_`.
};

// Whether a list of patterns selects the name. The last pattern that matches decides.
bool Selects(std::span<const Glob> globs, std::string_view name);
bool SelectsAny(std::span<const Glob> globs, const PathIndex& paths);

}  // namespace muster::glob

#endif  // MUSTER_LIB_GLOB_GLOB_H_
