#include "lib/steps/script_syntax.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/charset.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/wording.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

constexpr int kMaxDepth = 20;
constexpr absl::CharSet kBlanksOrEnd(" \t\n;");
constexpr absl::CharSet kNotPlain(" \t\n\f\r;|&<>()'\"$`\\\x01");

// After the first thing that it does not know, it acts as if the text had ended.
class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  std::optional<Command> Parse() && {
    Command script = Sequence();
    return refused_ || !rest_.empty() ? std::nullopt : std::optional(std::move(script));
  }

 private:
  void Refuse() {
    refused_ = true;
    rest_ = {};
  }

  void SkipBlanks() {
    while (absl::ConsumePrefix(&rest_, " ") || absl::ConsumePrefix(&rest_, "\t") ||
           absl::ConsumePrefix(&rest_, "\\\n")) {
    }
    if (rest_.starts_with('#')) rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
  }

  void SkipLines() {
    do {
      SkipBlanks();
    } while (absl::ConsumePrefix(&rest_, "\n"));
  }

  bool Take(std::string_view symbol) {
    SkipBlanks();
    return absl::ConsumePrefix(&rest_, symbol);
  }

  // All that comes before the next of these characters.
  std::string_view Before(const absl::CharSet& ends) const {
    return {rest_.begin(), std::ranges::find_if(rest_, [&](char c) { return ends.contains(c); })};
  }

  std::string_view NextWord() {
    SkipBlanks();
    return Before(kBlanksOrEnd);
  }

  bool TakeWord(std::string_view word) { return NextWord() == word && Take(word); }

  void Expect(std::string_view word) {
    if (!TakeWord(word)) Refuse();
  }

  Command Sequence() {
    Command sequence{.kind = Command::Kind::kSequence};
    if (++depth_ > kMaxDepth) Refuse();
    for (SkipLines(); !rest_.empty() && !HasWord("then elif else fi }", NextWord()); SkipLines()) {
      sequence.parts.push_back(AndOr());
      if (!Take(";") && !Take("\n") && !rest_.empty()) Refuse();
    }
    --depth_;
    return sequence;
  }

  Command AndOr() {
    Command left = Pipeline();
    for (int links = 0;; ++links) {
      const bool both = Take("&&");
      if (!both && !Take("||")) return left;
      if (links > kMaxDepth) Refuse();
      SkipLines();
      Command joined{.kind = both ? Command::Kind::kAnd : Command::Kind::kOr};
      joined.parts.push_back(std::move(left));
      joined.parts.push_back(Pipeline());
      left = std::move(joined);
    }
  }

  Command Pipeline() {
    if (!TakeWord("!")) return Pipe();
    Command negation{.kind = Command::Kind::kNot};
    negation.parts.push_back(Pipe());
    return negation;
  }

  Command Pipe() {
    Command pipe{.kind = Command::Kind::kPipe};
    do {
      SkipLines();
      pipe.parts.push_back(One());
      SkipBlanks();
    } while (!rest_.starts_with("||") && Take("|"));
    return pipe.parts.size() == 1 ? std::move(pipe.parts[0]) : std::move(pipe);
  }

  Command If() {
    Command choice{.kind = Command::Kind::kIf};
    if (++depth_ > kMaxDepth) Refuse();
    choice.parts.push_back(Sequence());
    Expect("then");
    choice.parts.push_back(Sequence());
    if (TakeWord("elif")) {
      choice.parts.push_back(If());
    } else {
      if (TakeWord("else")) choice.parts.push_back(Sequence());
      Expect("fi");
    }
    --depth_;
    return choice;
  }

  Command One() {
    if (TakeWord("if")) return If();
    Command command;
    if (TakeWord("{")) {
      command = Sequence();
      Expect("}");
    } else if (HasWord("for while until case select function coproc time do done esac !",
                       NextWord())) {
      Refuse();
    } else if (NextWord() == "[[") {
      return DoubleBrackets();
    }
    for (SkipBlanks(); !rest_.empty() && !absl::StrContains("\n;|&", rest_[0]); SkipBlanks()) {
      static const LazyRE2 kRedirection = {R"((\d*(?:>>|>&|>)|<<<|<))"};
      if (std::string symbol; RE2::Consume(&rest_, *kRedirection, &symbol)) {
        SkipBlanks();
        command.redirections.push_back({symbol, Word()});
      } else {
        command.words.push_back(Word());
      }
    }
    if ((command.kind == Command::Kind::kSimple) == command.words.empty()) Refuse();
    return command;
  }

  // Here && and || are words.
  Command DoubleBrackets() {
    Command test;
    while (!rest_.empty() && (test.words.empty() || test.words.back().plain() != "]]")) {
      SkipLines();
      const std::string_view symbol = rest_.substr(0, 2);
      const bool joins = (symbol == "&&" || symbol == "||") && Take(symbol);
      test.words.push_back(joins ? ShellWord{{{.text = std::string(symbol)}}} : Word());
    }
    return test;
  }

  ShellWord Word() {
    static const LazyRE2 kSingle = {R"('([^']*)')"};
    ShellWord word;
    while (!rest_.empty() && !absl::StrContains(" \t\n;|&<>()", rest_[0])) {
      if (std::string text(Before(kNotPlain)); !text.empty()) {
        rest_.remove_prefix(text.size());
        word.pieces.push_back({.text = text});
      } else if (RE2::Consume(&rest_, *kSingle, &text)) {
        AddSingleQuoted(text, word);
      } else if (absl::ConsumePrefix(&rest_, "\"")) {
        AddDoubleQuoted(word);
      } else {
        word.pieces.push_back(Expansion(/*quoted=*/false));
      }
    }
    if (word.pieces.empty()) Refuse();
    return word;
  }

  void AddSingleQuoted(std::string_view text, ShellWord& word) {
    std::string_view separator;
    for (const std::string_view part : absl::StrSplit(text, kPasted)) {
      if (!std::exchange(separator, "'").empty()) word.pieces.push_back(Pasted(/*quoted=*/true));
      word.pieces.push_back({.text = std::string(part), .quoted = true});
    }
  }

  void AddDoubleQuoted(ShellWord& word) {
    static const LazyRE2 kText = {R"(([^"$`\\\x01]+)|\\(["$`\\])|(\\[^\n\x01]))"};
    word.pieces.push_back({.quoted = true});
    while (!refused_ && !absl::ConsumePrefix(&rest_, "\"")) {
      if (std::string text, escaped, kept; RE2::Consume(&rest_, *kText, &text, &escaped, &kept)) {
        word.pieces.push_back({.text = absl::StrCat(text, escaped, kept), .quoted = true});
      } else {
        word.pieces.push_back(Expansion(/*quoted=*/true));
      }
    }
  }

  Piece Pasted(bool quoted) { return {Piece::Kind::kPasted, absl::StrCat(pasted_++), quoted}; }

  Piece Expansion(bool quoted) {
    static const LazyRE2 kVariable = {R"(\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\})"};
    static const LazyRE2 kUnread = {R"(\$\{#?\w+[^}$`"'=?\x01]*\})"};
    // Only a command with no parenthesis of its own, outside of single quotes, is sure to end here.
    static const LazyRE2 kCommand = {R"re(\$\(((?:[^()'"`\\#]|'[^']*'|"[^()"`\\]*"|\\\n)*)\))re"};
    std::string text;
    if (std::string braced; RE2::Consume(&rest_, *kVariable, &text, &braced))
      return {Piece::Kind::kVariable, text + braced, quoted};
    if (RE2::Consume(&rest_, *kUnread)) return {Piece::Kind::kUnread, "", quoted};
    if (RE2::Consume(&rest_, *kCommand, &text)) {
      pasted_ += std::ranges::count(text, kPasted);
      return {Piece::Kind::kCommand, text, quoted};
    }
    if (absl::ConsumePrefix(&rest_, std::string(1, kPasted))) return Pasted(quoted);
    Refuse();
    return {};
  }

  std::string_view rest_;
  bool refused_ = false;
  int depth_ = 0;
  int64_t pasted_ = 0;
};

}  // namespace

std::optional<Command> ParseScript(std::string_view text) {
  // The expression in a comment would be counted wrongly, and may hold a line break.
  static const LazyRE2 kPastedInComment = {R"((?m)(^|\s)#.*\x01)"};
  return RE2::PartialMatch(text, *kPastedInComment) ? std::nullopt : Parser(text).Parse();
}

}  // namespace muster::steps
