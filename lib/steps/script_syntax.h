// Parses shell scripts into a syntax tree. All of Muster uses this one parser.

#ifndef MUSTER_LIB_STEPS_SCRIPT_SYNTAX_H_
#define MUSTER_LIB_STEPS_SCRIPT_SYNTAX_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::steps {

// Stands in a script's text for an expression whose value is not known.
inline constexpr char kPasted = '\x01';

struct Command;

struct Piece {
  enum class Kind {
    kText,
    kVariable,
    kPasted,   // `text` is the position of the expression among those that are not known.
    kCommand,  // $(text)
    kUnread,   // Any other expansion. For ${A:-b}, `text` is "A:-b".
  };

  Kind kind = Kind::kText;
  std::string text;
  bool quoted = false;
  std::shared_ptr<const Command> command;  // Of a kCommand.
};

struct ShellWord {
  // Returns the text of a word that has no quote or expansion, and otherwise an empty string.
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
    kIf,    // Its parts are the test, the `then` branch and perhaps the `else` branch.
    kFor,   // Its words are a variable and its values, and its part is the body.
    kCase,  // Its words are the subject and all patterns, and its parts are the branches.
  };

  struct Redirection {
    std::string symbol;
    ShellWord target;  // For `<<`, the document itself.
  };

  Kind kind = Kind::kSimple;
  std::vector<ShellWord> words;
  std::vector<Redirection> redirections;
  std::vector<Command> parts;
};

enum class Grammar {
  // What can be followed exactly: simple commands, pipes, !, && and ||, `if`, and { }. Within
  // $( ), all is allowed.
  kBasic,
  // Most of bash. A `while` is given as an `if`, and a subshell or a function as its body.
  kFull,
};

// Returns nullopt if the script uses syntax outside the grammar.
std::optional<Command> ParseScript(std::string_view text, Grammar grammar = Grammar::kBasic);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_SCRIPT_SYNTAX_H_
