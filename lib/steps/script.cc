#include "lib/steps/script.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/masks.h"
#include "lib/steps/script_output.h"
#include "lib/steps/script_syntax.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Condition;
using expr::Value;

// These programs run no other program, and write only where they are told to.
constexpr std::string_view kHarmless =
    "basename cat cut date dirname echo false git grep head jq ls mkdir printf pwd sleep sort tail "
    "test tr true uniq wc yq";
// These commands change the shell itself.
constexpr std::string_view kBuiltins =
    ". alias break builtin command continue declare enable eval exec exit export getopts let local "
    "mapfile read "
    "readarray readonly return set shift shopt source trap typeset unset";

// Whether each value that it can have means the same to the shell, quoted or not.
bool IsInert(const Value& value) {
  const auto inert = [](const Value& it) -> std::optional<Value> {
    static const LazyRE2 kInert = {R"([\w.,:/@+%-]*)"};
    return RE2::FullMatch(expr::ToText(it), *kInert) ? std::optional(it) : std::nullopt;
  };
  return (value.is_unknown() ? expr::MapChoice(value, inert) : inert(value)).has_value();
}

// The shell gives these their values, or acts on them.
constexpr std::string_view kSpecialVariables =
    "_ EUID GROUPS IFS LINENO OLDPWD OPTIND PATH PIPESTATUS PPID PS4 PWD RANDOM SECONDS SHELLOPTS "
    "SRANDOM UID";

// Returns the variable's name if the word is just one variable, and otherwise "".
std::string_view VariableIn(const ShellWord& word) {
  std::string_view name;
  for (const Piece& piece : word.pieces) {
    if (piece.kind == Piece::Kind::kText && piece.text.empty()) continue;
    if (piece.kind != Piece::Kind::kVariable || !name.empty()) return "";
    name = piece.text;
  }
  return name;
}

bool IsTee(const Command& command) {
  return command.kind == Command::Kind::kSimple && command.words[0].plain() == "tee";
}

// Whether it starts no program but those of kHarmless.
bool IsHarmless(const Command& command) {
  const auto is_harmless = [](const ShellWord& word) {
    return std::ranges::all_of(word.pieces, [](const Piece& it) {
      return it.command == nullptr || IsHarmless(*it.command);
    });
  };
  return (command.words.empty() || HasWord(kHarmless, command.words[0].plain())) &&
         std::ranges::all_of(command.words, is_harmless) &&
         std::ranges::all_of(command.redirections, is_harmless, &Command::Redirection::target) &&
         std::ranges::all_of(command.parts, IsHarmless);
}

class Reader {
 public:
  Reader(const Script& script, absl::FunctionRef<Value(const std::string&)> variable)
      : script_(script),
        variable_(variable),
        output_(script.step),
        shell_{.stops_on_error = script.stops_on_error},
        traces_(script.traces) {}

  std::optional<ScriptEffect> Read(const Command& command) && {
    Run(command, {});
    // Later jobs are planned as if this one succeeds, so what a failed step leaves says nothing.
    if (shell_.surely_fails) return std::nullopt;
    // A trace repeats each command, with quotes of its own.
    if (refused_ || (traces_ && (echoed_brackets_ || absl::StrContains(script_.text, "##["))))
      return std::nullopt;
    return std::move(output_).Finish();
  }

 private:
  // The condition and the streams that a command runs with.
  struct Frame {
    Frame If(const Condition& also) const { return {when & also, out, err, tested, piped}; }
    Frame Tested() const { return {when, out, err, true, piped}; }

    Condition when = true;
    Sink out = {.log = true};
    Sink err = {.log = true};
    bool tested = false;  // Its exit status is tested, so -e does not apply.
    bool piped = false;   // It runs beside the other parts of a pipe.
  };

  // What a subshell has a copy of.
  struct Shell {
    absl::flat_hash_map<std::string, Value> variables;
    Condition alive = true;
    Condition stops_on_error;
    bool surely_fails = false;
  };

  Value Unknown() { return AtRunTime(absl::StrCat(script_.name, "#", ++unknowns_), script_.step); }
  Condition UnknownStatus() { return expr::Truth(Unknown()); }

  Condition Refuse() {
    refused_ = true;
    return true;
  }

  // Returns whether the command succeeds.
  Condition Run(const Command& command, Frame frame) {
    frame.when = frame.when & shell_.alive;
    if (frame.when.is_false() || refused_) return true;
    Condition opened = true;
    for (const Command::Redirection& it : command.redirections)
      opened = opened & Redirect(it, frame);
    if (frame.err.has_file() && (command.words.empty() || command.words[0].plain() != "echo"))
      return Refuse();
    // A failure that would end the script is taken not to happen, unless it is sure to. One within
    // a pipe ends only its part.
    const Condition fatal = frame.tested ? false : shell_.stops_on_error;
    if (fatal.is_true() && !frame.piped) opened = true;
    Condition status = opened & RunBody(command, frame.If(opened));
    const bool is_compound =
        command.kind != Command::Kind::kSimple && command.kind != Command::Kind::kPipe;
    if (const Condition failed = is_compound ? !opened : !status; frame.piped || failed.is_true()) {
      const Condition ends = frame.when & fatal & failed;
      shell_.alive = shell_.alive & !ends;
      shell_.surely_fails |= ends.is_true();
    }
    return status;
  }

  Condition RunBody(const Command& command, const Frame& frame) {
    if (command.kind == Command::Kind::kSimple) return RunSimple(command.words, frame);
    if (command.kind == Command::Kind::kPipe) return RunPipe(command.parts, frame);
    if (command.kind == Command::Kind::kSequence) {
      Condition last = true;
      for (const Command& part : command.parts) last = Run(part, frame);
      return last;
    }
    const Condition first = Run(command.parts[0], frame.Tested());
    if (command.kind == Command::Kind::kNot) return !first;
    if (command.kind == Command::Kind::kOr) return first | Run(command.parts[1], frame.If(!first));
    Condition then = first & Run(command.parts[1], frame.If(first));
    if (command.kind == Command::Kind::kAnd) return then;
    return then |
           (!first & (command.parts.size() < 3 ? true : Run(command.parts[2], frame.If(!first))));
  }

  // Returns where output goes when it is redirected to the file that a word names.
  Sink Open(const ShellWord& word, bool appends, const Frame& frame) {
    const std::string_view variable = VariableIn(word);
    if (appends && !frame.piped && HasWord("GITHUB_OUTPUT GITHUB_ENV", variable))
      return {.outputs = variable == "GITHUB_OUTPUT", .env = variable == "GITHUB_ENV"};
    if (HasWord("GITHUB_STEP_SUMMARY GITHUB_PATH", variable)) return {};
    const Value name = Expand(word, frame.when);
    const std::string path = expr::Display(name);
    if (path == "/dev/null") return {};
    const Sink& same = path == "/dev/stdout" ? frame.out : frame.err;
    if (HasWord("/dev/stdout /dev/stderr", path) && !same.has_file()) return same;
    // A name that is not known could be either file.
    if (name.is_unknown() || path.starts_with("/dev/") || path.starts_with("/proc/")) Refuse();
    return {.other = true};
  }

  // Returns whether it succeeds.
  Condition Redirect(const Command::Redirection& redirection, Frame& frame) {
    static const LazyRE2 kOutput = {R"(([12]?)(>>|>&|>))"};
    const auto& [symbol, target] = redirection;
    if (symbol == "<" || symbol == "<<<") {
      if (MentionsWorkflowCommand(expr::Display(Expand(target, frame.when)))) Refuse();
      return symbol == "<" ? UnknownStatus() : true;
    }
    std::string_view number;
    std::string_view kind;
    if (!RE2::FullMatch(symbol, *kOutput, &number, &kind)) return Refuse();
    Sink& stream = number == "2" ? frame.err : frame.out;
    if (kind == ">&") {
      stream = target.plain() == "1" ? frame.out : frame.err;
      return HasWord("1 2", target.plain()) ? true : Refuse();
    }
    stream = Open(target, kind == ">>", frame);
    return stream.other ? UnknownStatus() : true;
  }

  // Each part is a subshell. They are read from the last, which tells where the lines of the first
  // end up.
  Condition RunPipe(std::span<const Command> parts, Frame frame) {
    const Shell outer = shell_;
    bool all_succeed = true;
    bool is_filtered = false;
    for (const Command& part : std::views::reverse(parts.subspan(1))) {
      if (part.kind != Command::Kind::kSimple) return Refuse();
      Frame own = frame;
      for (const Command::Redirection& it : part.redirections)
        all_succeed &= Redirect(it, own).is_true();
      const auto reads_a_file = [](const auto& it) { return it.symbol.starts_with('<'); };
      if (IsTee(part) && std::ranges::none_of(part.redirections, reads_a_file)) {
        frame.out = Tee(std::span(part.words).subspan(1), own);
      } else {
        RunProgram(part.words, own);
        frame.out = {.other = true};
        is_filtered = true;
      }
      // A later part that ends early would end this one.
      if (own.err.has_file() || (frame.out.has_file() && (is_filtered || !all_succeed)))
        return Refuse();
    }
    frame.piped = true;
    all_succeed &= Run(parts[0], frame).is_true() && shell_.alive == outer.alive;
    shell_ = outer;
    return all_succeed && !frame.out.other ? true : UnknownStatus();
  }

  // Returns where the input of `tee` ends up.
  Sink Tee(std::span<const ShellWord> words, const Frame& frame) {
    const bool appends = !words.empty() && HasWord("-a --append", words[0].plain());
    Sink all = frame.out;
    for (const ShellWord& word : words.subspan(appends ? 1 : 0)) {
      if (word.pieces[0].text.starts_with('-')) Refuse();
      all = all | Open(word, appends, frame);
    }
    return all;
  }

  Condition RunSimple(std::span<const ShellWord> words, const Frame& frame) {
    const std::string_view name = words[0].plain();
    const std::span<const ShellWord> arguments = words.subspan(1);
    if (HasWord("true : false", name)) {
      for (const ShellWord& word : arguments) Expand(word, frame.when);
      return name != "false";
    }
    if (name == "test") return Test(arguments, /*doubled=*/false, frame.when);
    if (name == "[" || name == "[[") {
      const bool doubled = name == "[[";
      if (words.back().plain() != (doubled ? "]]" : "]") || (doubled && !script_.in_bash))
        return Refuse();
      return Test(arguments.first(arguments.size() - 1), doubled, frame.when);
    }
    if (name == "echo") return Echo(arguments, frame);
    if (name == "exit" && words.size() == 2 && words[1].plain() == "0") {
      shell_.alive = shell_.alive & !frame.when;
      return true;
    }
    if (name == "set") return SetOptions(arguments, frame.when);
    if (words.size() == (name == "export" ? 2 : 1)) {
      // An assignment has the status of its last substitution, and `export` has its own.
      substituted_ = true;
      if (Assign(words.back(), frame.when)) return name == "export" ? true : substituted_;
    }
    return RunProgram(words, frame);
  }

  Condition SetOptions(std::span<const ShellWord> words, const Condition& when) {
    static const LazyRE2 kOption = {R"(([-+])([euxv]*)(?:o (pipefail|errexit|nounset|xtrace))? )"};
    const std::string all = JoinMapped(words, " ", &ShellWord::plain) + " ";
    std::string_view rest = all;
    for (std::string sign, letters, name; RE2::Consume(&rest, *kOption, &sign, &letters, &name);) {
      if (absl::StrContains(letters, 'e') || name == "errexit") {
        Condition& stops = shell_.stops_on_error;
        stops = sign == "-" ? stops | when : stops & !when;
      }
      traces_ |= letters.find_first_of("xv") != std::string::npos || name == "xtrace";
    }
    return rest.empty() ? true : Refuse();
  }

  Condition RunProgram(std::span<const ShellWord> words, const Frame& frame) {
    const std::string_view name = words[0].plain();
    if (name.empty() || frame.out.has_file() || HasWord(kBuiltins, name) ||
        (name == "printf" && words.size() > 1 && words[1].plain() == "-v"))
      return Refuse();
    // With a variable set before it, the name is the next word.
    if (absl::StrContains(name, '=')) return Refuse();
    for (const ShellWord& word : words) {
      if (MentionsWorkflowCommand(expr::Display(Expand(word, frame.when)))) Refuse();
    }
    if (!HasWord(kHarmless, name)) output_.Spoil(frame.when);
    if (frame.out.log) output_.LeaveLineOpen(frame.when);
    return UnknownStatus();
  }

  bool Assign(ShellWord word, const Condition& when) {
    static const LazyRE2 kName = {R"(([A-Za-z_]\w*)=)"};
    Piece& first = word.pieces[0];
    std::string_view rest = first.text;
    std::string name;
    if (first.quoted || first.kind != Piece::Kind::kText || !RE2::Consume(&rest, *kName, &name))
      return false;
    if (HasWord(kSpecialVariables, name) || name.starts_with("GITHUB_") || name.starts_with("BASH"))
      Refuse();
    first.text = std::string(rest);
    // What is assigned is not split.
    for (Piece& piece : word.pieces) piece.quoted |= piece.kind == Piece::Kind::kVariable;
    const Value value = expr::Choose(when, Expand(word, when), Variable(name));
    shell_.variables[name] = value;
    return true;
  }

  Value Variable(const std::string& name) {
    if (HasWord("GITHUB_OUTPUT GITHUB_ENV", name)) Refuse();
    const auto found = shell_.variables.find(name);
    return found != shell_.variables.end() ? found->second : variable_(name);
  }

  Value Expand(const Piece& piece, const Condition& when) {
    if (piece.kind == Piece::Kind::kText)
      return piece.quoted || piece.text.find_first_of("*?[{~") == std::string::npos
                 ? Value::String(piece.text)
                 : Unknown();
    if (piece.kind == Piece::Kind::kCommand) substituted_ = Substitute(piece, when);
    if (piece.kind == Piece::Kind::kCommand || piece.kind == Piece::Kind::kUnread) return Unknown();
    const bool pasted = piece.kind == Piece::Kind::kPasted;
    Value value = pasted ? script_.pasted.at(std::stoul(piece.text)) : Variable(piece.text);
    return (piece.quoted && (!pasted || IsSecret(value))) || IsInert(value) ? std::move(value)
                                                                            : Unknown();
  }

  // Returns whether the command of a $(…) succeeds.
  Condition Substitute(const Piece& piece, const Condition& when) {
    const std::string& text = piece.text;
    if (absl::StrContains(text, "GITHUB_OUTPUT") || absl::StrContains(text, "GITHUB_ENV") ||
        MentionsWorkflowCommand(text))
      return Refuse();
    const Command& command = *piece.command;
    if (!IsHarmless(command)) output_.Spoil(when);
    // For several commands, shells differ on whether -e holds in there.
    if (absl::StrContains(text, kPasted) || command.parts.size() != 1 ||
        command.parts[0].kind != Command::Kind::kSimple || !ParseScript(text))
      return UnknownStatus();
    Reader inner(script_, variable_);
    inner.shell_.variables = shell_.variables;
    inner.unknowns_ = unknowns_;
    const Condition status = inner.Run(command, {.out = {.other = true}, .tested = true});
    return status.known() && !inner.refused_ ? status : UnknownStatus();
  }

  Value Expand(const ShellWord& word, const Condition& when) {
    return expr::Concatenate(
        Mapped(word.pieces, [&](const Piece& it) { return Expand(it, when); }));
  }

  Condition Echo(std::span<const ShellWord> words, const Frame& frame) {
    std::vector<Value> parts;
    bool may_lose_a_word = false;
    for (const ShellWord& word : words) {
      if (!parts.empty()) parts.push_back(Value::String(" "));
      for (const Piece& piece : word.pieces) parts.push_back(Expand(piece, frame.when));
      // An empty word vanishes with its blank.
      may_lose_a_word |= words.size() > 1 && std::ranges::none_of(word.pieces, [](const Piece& it) {
                           return it.quoted || it.kind == Piece::Kind::kText;
                         });
    }
    const std::string line = JoinMapped(parts, "", expr::Display);
    echoed_brackets_ |= absl::StrContains(line, "##[");
    if (may_lose_a_word && (frame.out.has_file() || MentionsWorkflowCommand(line))) return Refuse();
    return output_.Echo(parts, frame.out, frame.when) ? true : Refuse();
  }

  // The shell compares case-sensitively, unlike expressions.
  Condition Same(const Value& a, const Value& b) {
    if (!a.is_unknown() && !b.is_unknown()) return expr::ToText(a) == expr::ToText(b);
    const auto each = [&](const Value& it) {
      return expr::FromCondition(Same(it, a.is_unknown() ? b : a));
    };
    return expr::Truth(expr::MapChoice(a.is_unknown() ? a : b, each).value_or(Unknown()));
  }

  Condition Test(std::span<const ShellWord> words, bool doubled, const Condition& when) {
    for (const std::string_view symbol : {"||", "&&"}) {
      const auto at = std::ranges::find(words, symbol, &ShellWord::plain);
      if (at == words.end()) continue;
      const Condition left = Test({words.begin(), at}, doubled, when);
      const Condition right = Test({at + 1, words.end()}, doubled, when);
      return symbol == "||" ? left | right : left & right;
    }
    const std::vector<Value> values =
        Mapped(words, [&](const ShellWord& it) { return Expand(it, when); });
    const Value empty = Value::String("");
    // Within single brackets, an empty word that has no quotes is no word.
    for (size_t i = 0; i < words.size() && !doubled; ++i) {
      if (std::ranges::none_of(words[i].pieces, &Piece::quoted) &&
          !Same(values[i], empty).is_false())
        return UnknownStatus();
    }
    if (words.size() == 2 && HasWord("-z -n", words[0].plain()))
      return words[0].plain() == "-z" ? Same(values[1], empty) : !Same(values[1], empty);
    if (words.size() == 3 && HasWord(script_.in_bash ? "= == !=" : "= !=", words[1].plain()))
      return words[1].plain() == "!=" ? !Same(values[0], values[2]) : Same(values[0], values[2]);
    return UnknownStatus();
  }

  const Script& script_;
  absl::FunctionRef<Value(const std::string&)> variable_;
  ScriptOutput output_;
  Shell shell_;
  Condition substituted_;  // The status of the last $(…).
  bool traces_;
  bool echoed_brackets_ = false;
  bool refused_ = false;
  int unknowns_ = 0;
};

}  // namespace

std::optional<ScriptEffect> ReadScript(const Script& script,
                                       absl::FunctionRef<Value(const std::string&)> variable) {
  const std::optional<Command> command = ParseScript(script.text);
  return command ? Reader(script, variable).Read(*command) : std::nullopt;
}

}  // namespace muster::steps
