#ifndef MUSTER_LIB_STEPS_SCRIPT_SYNTAX_H_
#define MUSTER_LIB_STEPS_SCRIPT_SYNTAX_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::steps {

// The small part of the shell's language that Muster reads: simple commands, pipes, !, && and ||,
// `if`, and { } with a redirection.

// Stands in a script's text for an expression whose value is not known.
inline constexpr char kPasted = '\x01';

struct Piece {
  enum class Kind {
    kText,
    kVariable,
    kPasted,   // `text` is the position of the expression among those that are not known.
    kCommand,  // $(text)
    kUnread,   // An expansion with no side effect, such as ${A:-b}.
  };

  Kind kind = Kind::kText;
  std::string text;
  bool quoted = false;
};

struct ShellWord {
  // The text of a word that is written with no quote or expansion, and else an empty string.
  std::string_view plain() const {
    return pieces.size() == 1 && pieces[0].kind == Piece::Kind::kText && !pieces[0].quoted
               ? std::string_view(pieces[0].text)
               : "";
  }

  std::vector<Piece> pieces;
};

struct Command {
  enum class Kind {
    kSimple,
    kSequence,
    kPipe,
    kAnd,
    kOr,
    kNot,
    kIf,  // Its parts are a test, what follows from it, and perhaps what follows otherwise.
  };

  struct Redirection {
    std::string symbol;
    ShellWord target;
  };

  Kind kind = Kind::kSimple;
  std::vector<ShellWord> words;
  std::vector<Redirection> redirections;
  std::vector<Command> parts;
};

// Nothing for a script that holds anything else.
std::optional<Command> ParseScript(std::string_view text);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_SCRIPT_SYNTAX_H_
