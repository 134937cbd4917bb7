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

// A pattern of a branch, tag or path filter. `?` and `+` repeat the character before them.
class Glob {
 public:
  static absl::StatusOr<Glob> Parse(std::string_view text);

  // Without the leading `!` of a negated one.
  const std::string& text() const { return text_; }
  bool negated() const { return negated_; }

  // The plain characters that every name which fits starts with, and whether that is all of it.
  const std::string& start() const { return start_; }
  bool is_plain() const { return pieces_.empty(); }

  // The plain characters that every name which fits ends with.
  std::string End() const;

  // Whether all of `name` fits, negated or not.
  bool Fits(std::string_view name) const;

  // Whether any of the paths fits and passes the test.
  bool FitsAny(const PathIndex& paths, absl::FunctionRef<bool(const std::string&)> test) const;

  // A name that fits.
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
  std::string start_;          // The plain characters that it starts with.
  std::vector<Piece> pieces_;  // The rest.
};

// The last pattern that fits decides.
bool Selects(std::span<const Glob> globs, std::string_view name);
bool SelectsAny(std::span<const Glob> globs, const PathIndex& paths);

}  // namespace muster::glob

#endif  // MUSTER_LIB_GLOB_GLOB_H_
