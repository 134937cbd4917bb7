#include "lib/steps/script.h"

#include <algorithm>
#include <cstddef>
#include <optional>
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
#include "lib/expr/coerce.h"
#include "lib/expr/condition.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/at_run_time.h"
#include "lib/steps/script_syntax.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Condition;
using expr::Value;

// They run no other program, and write only where they are told to.
constexpr std::string_view kHarmless =
    "basename cat cut date dirname echo git grep head jq ls mkdir printf pwd sleep sort tail tr "
    "uniq wc yq";
// They change the shell itself.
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

class Reader {
 public:
  Reader(const Script& script, absl::FunctionRef<Value(const std::string&)> variable)
      : script_(script), variable_(variable) {}

  std::optional<ScriptEffect> Read(const Command& command) && {
    Run(command, true, nullptr);
    return refused_ ? std::nullopt : std::optional(std::move(effect_));
  }

 private:
  Value Unknown() { return AtRunTime(absl::StrCat(script_.name, "#", ++unknowns_), script_.step); }

  Condition Refuse() {
    refused_ = true;
    return true;
  }

  // Runs a command if `when` holds, with its output going to `sink`, and returns whether it
  // succeeds.
  Condition Run(const Command& command, Condition when, Writes* sink) {
    when = when & alive_;
    if (when.is_false() || refused_) return true;
    for (const Command::Redirection& redirection : command.redirections)
      sink = Redirected(redirection, when, sink);
    if (command.kind == Command::Kind::kSimple) return RunSimple(command.words, when, sink);
    if (command.kind == Command::Kind::kPipe) return RunPipe(command.parts, when, sink);
    if (command.kind == Command::Kind::kSequence) {
      Condition last = true;
      for (const Command& part : command.parts) last = Run(part, when, sink);
      return last;
    }
    const Condition first = Run(command.parts[0], when, sink);
    if (command.kind == Command::Kind::kAnd)
      return first & Run(command.parts[1], when & first, sink);
    if (command.kind == Command::Kind::kOr)
      return first | Run(command.parts[1], when & !first, sink);
    const Condition then = Run(command.parts[1], when & first, sink);
    const Condition otherwise =
        command.parts.size() < 3 || !first.is_true() ? RunElse(command, when & !first, sink) : true;
    return (first & then) | (!first & otherwise);
  }

  Condition RunElse(const Command& choice, const Condition& when, Writes* sink) {
    return choice.parts.size() < 3 ? true : Run(choice.parts[2], when, sink);
  }

  // Null unless the word is one of the two files.
  Writes* FileNamed(const ShellWord& word) {
    std::vector<Piece> pieces = word.pieces;
    std::erase_if(pieces,
                  [](const Piece& it) { return it.kind == Piece::Kind::kText && it.text.empty(); });
    if (pieces.size() != 1 || pieces[0].kind != Piece::Kind::kVariable) return nullptr;
    if (pieces[0].text == "GITHUB_OUTPUT") return &effect_.outputs;
    return pieces[0].text == "GITHUB_ENV" ? &effect_.env : nullptr;
  }

  Writes* Redirected(const Command::Redirection& redirection, const Condition& when, Writes* sink) {
    Writes* file = FileNamed(redirection.target);
    if (file != nullptr && redirection.symbol == ">>") return file;
    const bool summary = std::ranges::any_of(redirection.target.pieces, [](const Piece& it) {
      return HasWord("GITHUB_STEP_SUMMARY GITHUB_PATH", it.text);
    });
    // A name that is not known could be either file.
    if (!summary && !Expand(redirection.target, when).is_string() && redirection.symbol[0] != '<')
      Refuse();
    return redirection.symbol[0] == '>' || redirection.symbol[0] == '1' ? nullptr : sink;
  }

  Condition RunPipe(std::span<const Command> parts, const Condition& when, Writes* sink) {
    const std::vector<ShellWord>& last = parts.back().words;
    const bool tees = parts.size() == 2 && last.size() == 3 && last[0].plain() == "tee" &&
                      HasWord("-a --append", last[1].plain());
    if (Writes* file = tees && sink == nullptr && parts[0].kind == Command::Kind::kSimple
                           ? FileNamed(last[2])
                           : nullptr)
      return Run(parts[0], when, file);
    for (const Command& part : parts) {
      if (part.kind != Command::Kind::kSimple || sink != nullptr || !part.redirections.empty())
        return Refuse();
      RunProgram(part.words, when, nullptr);
    }
    return expr::Truth(Unknown());
  }

  Condition RunSimple(std::span<const ShellWord> words, const Condition& when, Writes* sink) {
    const std::string_view name = words[0].plain();
    if (name == "true" || name == ":") return true;
    if (name == "[" || name == "[[")
      return Test(words.subspan(1, std::max<size_t>(words.size(), 2) - 2), name == "[[", when);
    if (name == "echo") return Echo(words.subspan(1), when, sink);
    if (name == "exit" && words.size() == 2 && words[1].plain() == "0") {
      alive_ = alive_ & !when;
      return true;
    }
    static const LazyRE2 kOptions = {R"([-+][euxvo]+|pipefail|errexit|nounset|xtrace)"};
    if (name == "set" && std::ranges::all_of(words.subspan(1), [](const ShellWord& it) {
          return RE2::FullMatch(it.plain(), *kOptions);
        }))
      return true;
    if (words.size() == (name == "export" ? 2 : 1) && Assign(words.back(), when)) return true;
    return RunProgram(words, when, sink);
  }

  Condition RunProgram(std::span<const ShellWord> words, const Condition& when,
                       const Writes* sink) {
    const std::string_view name = words[0].plain();
    if (name.empty() || sink != nullptr || HasWord(kBuiltins, name) ||
        (name == "printf" && words.size() > 1 && words[1].plain() == "-v"))
      return Refuse();
    // With a variable set before it, the name is the next word.
    if (absl::StrContains(name, '=')) return Refuse();
    for (const ShellWord& word : words) {
      const Value text = Expand(word, when);
      if (absl::StrContains(expr::Display(text), "::set-")) Refuse();
    }
    if (!HasWord(kHarmless, name)) Spoil(when);
    return expr::Truth(Unknown());
  }

  void Spoil(const Condition& when) {
    for (Writes* file : {&effect_.outputs, &effect_.env}) {
      file->spoiled = file->spoiled | when;
      for (Writes::Write& write : file->later) write.when = write.when & !when;
    }
  }

  bool Assign(ShellWord word, const Condition& when) {
    static const LazyRE2 kName = {R"(([A-Za-z_]\w*)=)"};
    Piece& first = word.pieces[0];
    std::string_view rest = first.text;
    std::string name;
    if (first.quoted || first.kind != Piece::Kind::kText || !RE2::Consume(&rest, *kName, &name))
      return false;
    if (HasWord("IFS PATH", name) || name.starts_with("GITHUB_")) Refuse();
    first.text = std::string(rest);
    // What is assigned is not split.
    for (Piece& piece : word.pieces) piece.quoted |= piece.kind == Piece::Kind::kVariable;
    const Value value = expr::Choose(when, Expand(word, when), Variable(name));
    variables_[name] = value;
    return true;
  }

  Value Variable(const std::string& name) {
    if (HasWord("GITHUB_OUTPUT GITHUB_ENV", name)) Refuse();
    const auto found = variables_.find(name);
    return found != variables_.end() ? found->second : variable_(name);
  }

  Value Expand(const Piece& piece, const Condition& when) {
    if (piece.kind == Piece::Kind::kText)
      return piece.quoted || piece.text.find_first_of("*?[{~") == std::string::npos
                 ? Value::String(piece.text)
                 : Unknown();
    if (piece.kind == Piece::Kind::kCommand) Substitute(piece.text, when);
    if (piece.kind == Piece::Kind::kCommand || piece.kind == Piece::Kind::kUnread) return Unknown();
    const bool pasted = piece.kind == Piece::Kind::kPasted;
    Value value = pasted ? script_.pasted.at(std::stoul(piece.text)) : Variable(piece.text);
    return (piece.quoted && !pasted) || IsInert(value) ? std::move(value) : Unknown();
  }

  void Substitute(const std::string& text, const Condition& when) {
    static const LazyRE2 kProgram = {R"((?:^|[|;&\n])\s*([^\s|;&]+))"};
    if (absl::StrContains(text, "GITHUB_OUTPUT") || absl::StrContains(text, "GITHUB_ENV")) Refuse();
    std::string_view rest = text;
    for (std::string program; RE2::FindAndConsume(&rest, *kProgram, &program);) {
      if (!HasWord(kHarmless, program)) Spoil(when);
    }
  }

  Value Expand(const ShellWord& word, const Condition& when) {
    return expr::Concatenate(
        Mapped(word.pieces, [&](const Piece& it) { return Expand(it, when); }));
  }

  Condition Echo(std::span<const ShellWord> words, const Condition& when, Writes* sink) {
    std::vector<Value> parts;
    for (const ShellWord& word : words) {
      if (!parts.empty()) parts.push_back(Value::String(" "));
      for (const Piece& piece : word.pieces) parts.push_back(Expand(piece, when));
      // An empty word vanishes with its blank.
      if (sink != nullptr && words.size() > 1 &&
          !std::ranges::any_of(word.pieces, [](const Piece& it) {
            return it.quoted || it.kind == Piece::Kind::kText;
          }))
        return Refuse();
    }
    const auto first_unknown = std::ranges::find_if(parts, &Value::is_unknown);
    const std::string start = JoinMapped(std::span(parts.begin(), first_unknown), "", expr::ToText);
    if (absl::StrContains(start, "::set-")) return Refuse();
    if (sink == nullptr) return true;
    static const LazyRE2 kRecord = {R"((\w[\w.-]*)=(.*))"};
    std::string name;
    std::string text;
    // Shells differ on backslashes, and another line would be another record.
    const auto is_plain = [](const Value& it) {
      return expr::Display(it).find_first_of("\\\n\r") == std::string::npos;
    };
    if (!RE2::FullMatch(start, *kRecord, &name, &text) || !std::ranges::all_of(parts, is_plain))
      return Refuse();
    parts.erase(parts.begin(), first_unknown);
    parts.insert(parts.begin(), Value::String(text));
    sink->later.push_back({name, expr::Concatenate(parts), when});
    return true;
  }

  // The shell minds case, and expressions do not.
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
        return expr::Truth(Unknown());
    }
    if (words.size() == 2 && HasWord("-z -n", words[0].plain()))
      return words[0].plain() == "-z" ? Same(values[1], empty) : !Same(values[1], empty);
    if (words.size() == 3 && HasWord("= == !=", words[1].plain()))
      return words[1].plain() == "!=" ? !Same(values[0], values[2]) : Same(values[0], values[2]);
    return expr::Truth(Unknown());
  }

  const Script& script_;
  absl::FunctionRef<Value(const std::string&)> variable_;
  absl::flat_hash_map<std::string, Value> variables_;
  ScriptEffect effect_;
  Condition alive_ = true;
  bool refused_ = false;
  int unknowns_ = 0;
};

}  // namespace

std::optional<ScriptEffect> ReadScript(const Script& script,
                                       absl::FunctionRef<Value(const std::string&)> variable) {
  constexpr size_t kLongest = 20'000;
  const std::optional<Command> command =
      script.text.size() > kLongest ? std::nullopt : ParseScript(script.text);
  return command ? Reader(script, variable).Read(*command) : std::nullopt;
}

}  // namespace muster::steps
