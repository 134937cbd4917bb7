#include "lib/steps/script_syntax.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/charset.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

constexpr int kMaxDepth = 20;
constexpr int kMostLinks = 100;
constexpr absl::CharSet kEndsWord(" \t\n;|&<>()");
constexpr absl::CharSet kNotPlain(" \t\n\f\r;|&<>()'\"$`\\\x01");

// At the first syntax that it does not know, the parser acts as if the text had ended.
class Parser {
 public:
  Parser(std::string_view text, Grammar grammar) : rest_(text), grammar_(grammar) {
    for (const char& c : text) {
      if (c == kPasted) pasted_.push_back(&c);
    }
  }

  std::optional<Command> Parse() && {
    Command script = Sequence();
    return refused_ || !rest_.empty() ? std::nullopt : std::optional(std::move(script));
  }

 private:
  void Refuse() {
    refused_ = true;
    rest_ = {};
  }

  // Takes a symbol that the basic grammar lacks.
  bool TakeExtra(std::string_view symbol) {
    return grammar_ == Grammar::kFull && absl::ConsumePrefix(&rest_, symbol);
  }

  // Every recursion goes through this.
  void Nest(absl::FunctionRef<void()> parse) {
    if (++depth_ > kMaxDepth) Refuse();
    if (!refused_) parse();
    --depth_;
  }

  // Parses another part of the text, which it must use up.
  void Within(std::string_view part, absl::FunctionRef<void()> parse) {
    const std::string_view after = std::exchange(rest_, part);
    parse();
    if (!rest_.empty()) Refuse();
    if (!refused_) rest_ = after;
  }

  void SkipBlanks() {
    while (absl::ConsumePrefix(&rest_, " ") || absl::ConsumePrefix(&rest_, "\t") ||
           absl::ConsumePrefix(&rest_, "\\\n")) {
    }
    if (!rest_.starts_with('#')) return;
    const std::string_view comment = Before(absl::CharSet("\n"));
    rest_.remove_prefix(comment.size());
    // An expression in it may hold a line break.
    if (grammar_ == Grammar::kBasic && absl::StrContains(comment, kPasted)) Refuse();
  }

  bool TakeLineBreak() {
    if (!Take("\n")) return false;
    if (documents_ && rest_.data() != documents_->data()) Refuse();
    if (documents_ && !refused_) rest_.remove_prefix(std::min(documents_->size(), rest_.size()));
    documents_.reset();
    return true;
  }

  void SkipLines() {
    while (TakeLineBreak()) {
    }
  }

  bool Take(std::string_view symbol) {
    SkipBlanks();
    return absl::ConsumePrefix(&rest_, symbol);
  }

  // Returns the text before the next of these characters.
  std::string_view Before(const absl::CharSet& ends) const {
    return {rest_.begin(), std::ranges::find_if(rest_, [&](char c) { return ends.contains(c); })};
  }

  std::string_view NextWord() {
    SkipBlanks();
    return Before(kEndsWord);
  }

  bool TakeWord(std::string_view word) { return NextWord() == word && Take(word); }

  void Expect(std::string_view word) {
    if (!TakeWord(word)) Refuse();
  }

  bool TakeExtraWord(std::string_view word) { return grammar_ == Grammar::kFull && TakeWord(word); }

  bool AtClosingSymbol() const {
    return rest_.empty() || rest_[0] == ')' || rest_.starts_with(";;");
  }

  Command Sequence() {
    Command sequence{.kind = Command::Kind::kSequence};
    Nest([&] {
      for (SkipLines();
           !AtClosingSymbol() && !HasWord("then elif else fi } do done esac", NextWord());
           SkipLines()) {
        sequence.parts.push_back(AndOr());
        if (!AtClosingSymbol() && !Take(";") && !TakeLineBreak() && !TakeExtra("&")) Refuse();
      }
    });
    return sequence;
  }

  Command AndOr() {
    Command left = Pipeline();
    for (int links = 0;; ++links) {
      const bool both = Take("&&");
      if (!both && !Take("||")) return left;
      if (links > (grammar_ == Grammar::kFull ? kMostLinks : kMaxDepth)) Refuse();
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
    choice.parts.push_back(Sequence());
    Expect("then");
    choice.parts.push_back(Sequence());
    if (TakeWord("elif")) {
      Nest([&] { choice.parts.push_back(If()); });
    } else {
      if (TakeWord("else")) choice.parts.push_back(Sequence());
      Expect("fi");
    }
    return choice;
  }

  Command Loop(Command::Kind kind) {
    Command loop{.kind = kind};
    if (kind == Command::Kind::kFor) {
      loop = Simple();
      loop.kind = kind;
      if (loop.words.size() > 1) loop.words.erase(loop.words.begin() + 1);  // `in`
      Take(";");
      SkipLines();
    } else {
      loop.parts.push_back(Sequence());
    }
    Expect("do");
    loop.parts.push_back(Sequence());
    Expect("done");
    return loop;
  }

  Command Case() {
    Command choice{.kind = Command::Kind::kCase, .words = {Word()}};
    Expect("in");
    for (SkipLines(); !refused_ && !TakeWord("esac"); SkipLines()) {
      Take("(");
      do {
        choice.words.push_back(Word());
      } while (Take("|"));
      if (!Take(")")) Refuse();
      choice.parts.push_back(Sequence());
      Take(";;");
    }
    return choice;
  }

  // Returns nullopt if a simple command comes next.
  std::optional<Command> Compound() {
    static const LazyRE2 kFunction = {R"(function +[\w:.-]+(?: *\(\))?|[\w:.-]+ *\(\))"};
    if (TakeWord("if")) return If();
    if (NextWord() == "[[") return DoubleBrackets();
    if (TakeExtraWord("for")) return Loop(Command::Kind::kFor);
    if (TakeExtraWord("while") || TakeExtraWord("until")) return Loop(Command::Kind::kIf);
    if (TakeExtraWord("case")) return Case();
    std::optional<Command> body;
    if (TakeWord("{")) {
      body = Sequence();
      Expect("}");
    } else if (!rest_.starts_with("((") && TakeExtra("(")) {
      body = Sequence();
      if (!Take(")")) Refuse();
    } else if (grammar_ == Grammar::kFull && RE2::Consume(&rest_, *kFunction)) {
      SkipLines();
      Nest([&] { body = Compound(); });
      if (!body) Refuse();
    }
    return body;
  }

  Command One() {
    TakeExtraWord("time");
    std::optional<Command> command = Compound();
    if (!command) return Simple();
    const bool takes_redirections =
        grammar_ == Grammar::kFull || command->kind == Command::Kind::kSequence;
    while (takes_redirections && TakeRedirection(*command)) {
    }
    return *std::move(command);
  }

  Command Simple() {
    Command command;
    if (HasWord("for while until case select function coproc time do done esac !", NextWord()))
      Refuse();
    if (TakeExtra("((")) command.words = {{{{.text = "(("}}}, Enclosed("(", ")", 2)};
    while (true) {
      if (TakeRedirection(command)) continue;
      if (rest_.empty() || absl::StrContains("\n;|&)", rest_[0])) break;
      command.words.push_back(Word());
    }
    if (command.words.empty() && (grammar_ == Grammar::kBasic || command.redirections.empty()))
      Refuse();
    return command;
  }

  bool TakeRedirection(Command& command) {
    static const LazyRE2 kBasic = {R"((\d*(?:>>|>&|>)|<<<|<))"};
    static const LazyRE2 kFull = {R"((&>>?|\d*(?:>>|>&|>\||>|<&)|<<<|<<-?|<))"};
    SkipBlanks();
    std::string symbol;
    if (rest_.empty() || !absl::StrContains("<>&0123456789", rest_[0]) ||
        rest_.substr(1).starts_with('(') ||
        !RE2::Consume(&rest_, grammar_ == Grammar::kFull ? *kFull : *kBasic, &symbol))
      return false;
    const bool has_document = symbol == "<<" || symbol == "<<-";
    command.redirections.push_back(
        {has_document ? "<<" : symbol, has_document ? Document(Word()) : Word()});
    return true;
  }

  // Reads a here-document: the lines after this one, up to the delimiter.
  ShellWord Document(const ShellWord& delimiter) {
    const std::string last = JoinMapped(delimiter.pieces, "", &Piece::text);
    const std::string_view after =
        rest_.substr(std::min(Before(absl::CharSet("\n")).size() + 1, rest_.size()));
    const std::string_view lines =
        after.substr(std::min(documents_.value_or("").size(), after.size()));
    ShellWord word;
    for (const std::string_view line : absl::StrSplit(lines, '\n')) {
      if (absl::StripAsciiWhitespace(line) != last) continue;
      const std::string_view text(lines.begin(), line.begin());
      if (delimiter.plain().empty()) {
        AddSingleQuoted(text, word);
      } else {
        documents_.reset();
        Within(text, [&] { AddDoubleQuoted(word, /*in_document=*/true); });
      }
      documents_ = after.substr(0, line.data() + line.size() + 1 - after.data());
      return word;
    }
    Refuse();
    return word;
  }

  // Within [[ ]], operators are words.
  Command DoubleBrackets() {
    Command test;
    while (!rest_.empty() && (test.words.empty() || test.words.back().plain() != "]]")) {
      SkipLines();
      const std::string_view start = rest_;
      if (Take("&&") || Take("||") ||
          std::ranges::any_of(std::array{"(", ")", "<", ">", "|"},
                              [&](const char* it) { return TakeExtra(it); })) {
        test.words.push_back({{{.text = std::string(start.begin(), rest_.begin())}}});
      } else {
        test.words.push_back(Word());
      }
    }
    return test;
  }

  ShellWord Word() {
    static const LazyRE2 kSingle = {R"('([^']*)')"};
    ShellWord word;
    SkipBlanks();
    if (TakeExtra("<(") || TakeExtra(">(")) word.pieces.push_back(Substitution(/*quoted=*/false));
    while (!rest_.empty() && !kEndsWord.contains(rest_[0])) {
      if (std::string_view text = Before(kNotPlain); !text.empty()) {
        rest_.remove_prefix(text.size());
        word.pieces.push_back({.text = std::string(text)});
        if (text.ends_with('=') && TakeExtra("(")) Append(word.pieces, Enclosed("(", ")").pieces);
      } else if (RE2::Consume(&rest_, *kSingle, &text)) {
        AddSingleQuoted(text, word);
      } else if (absl::ConsumePrefix(&rest_, "\"")) {
        AddDoubleQuoted(word);
      } else {
        AddExpansion(/*quoted=*/false, word);
      }
    }
    if (word.pieces.empty()) Refuse();
    return word;
  }

  // Reads the rest of an array, of arithmetic or of a ${ }, after `open` opening brackets.
  ShellWord Enclosed(std::string_view opening, std::string_view closing, int open = 1) {
    static constexpr absl::CharSet kSpecial("(){}$`\\\x01");
    ShellWord word{{{.quoted = true}}};
    Nest([&] {
      while (open > 0 && !refused_) {
        std::string_view text = Before(kSpecial);
        if (text.empty() && !rest_.empty() && absl::StrContains("(){}", rest_[0]))
          text = rest_.substr(0, 1);
        if (text.empty()) AddExpansion(/*quoted=*/true, word);
        rest_.remove_prefix(text.size());
        open += static_cast<int>(text == opening) - static_cast<int>(text == closing);
        if (open > 0) word.pieces.push_back({.text = std::string(text), .quoted = true});
      }
    });
    return word;
  }

  void AddSingleQuoted(std::string_view text, ShellWord& word) const {
    for (const std::string_view part : absl::StrSplit(text, kPasted)) {
      if (part.data() != text.data())
        word.pieces.push_back(Pasted(part.data() - 1, /*quoted=*/true));
      word.pieces.push_back({.text = std::string(part), .quoted = true});
    }
  }

  void AddDoubleQuoted(ShellWord& word, bool in_document = false) {
    static const LazyRE2 kEscape = {R"(\\(["$`\\])|(\\[^\n\x01]))"};
    word.pieces.push_back({.quoted = true});
    while (!refused_ && !(in_document ? rest_.empty() : absl::ConsumePrefix(&rest_, "\""))) {
      if (const std::string_view text = rest_.substr(0, rest_.find_first_of("\"$`\\\x01"));
          !text.empty()) {
        word.pieces.push_back({.text = std::string(text), .quoted = true});
        rest_.remove_prefix(text.size());
      } else if (std::string escaped, kept; RE2::Consume(&rest_, *kEscape, &escaped, &kept)) {
        word.pieces.push_back({.text = escaped + kept, .quoted = true});
      } else if (!absl::ConsumePrefix(&rest_, "\"")) {
        AddExpansion(/*quoted=*/true, word);
      }
    }
  }

  Piece Pasted(const char* at, bool quoted) const {
    return {Piece::Kind::kPasted,
            absl::StrCat(std::ranges::lower_bound(pasted_, at) - pasted_.begin()), quoted};
  }

  // Reads a command substitution after its opening bracket. Without brackets, it reads to the end.
  Piece Substitution(bool quoted, bool has_brackets = true) {
    const std::string_view start = rest_;
    const Grammar outer = std::exchange(grammar_, Grammar::kFull);
    auto command = std::make_shared<const Command>(Sequence());
    grammar_ = outer;
    const std::string_view text = start.substr(0, start.size() - rest_.size());
    if (has_brackets && !Take(")")) Refuse();
    return {Piece::Kind::kCommand, std::string(text), quoted, std::move(command)};
  }

  void AddExpansion(bool quoted, ShellWord& word) {
    static const LazyRE2 kVariable = {R"(\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\})"};
    static const LazyRE2 kUnread = {R"(\$\{(#?\w+[^}$`"'=?\x01]*)\})"};
    std::string text;
    if (rest_.starts_with(kPasted)) {
      word.pieces.push_back(Pasted(&rest_.front(), quoted));
      rest_.remove_prefix(1);
    } else if (std::string braced; RE2::Consume(&rest_, *kVariable, &text, &braced)) {
      word.pieces.push_back({Piece::Kind::kVariable, text + braced, quoted});
    } else if (RE2::Consume(&rest_, *kUnread, &text)) {
      word.pieces.push_back({Piece::Kind::kUnread, text, quoted});
    } else if (!rest_.starts_with("$((") && absl::ConsumePrefix(&rest_, "$(")) {
      word.pieces.push_back(Substitution(quoted));
    } else if (grammar_ == Grammar::kFull) {
      AddExtraExpansion(quoted, word);
    } else {
      Refuse();
    }
  }

  void AddExtraExpansion(bool quoted, ShellWord& word) {
    static const LazyRE2 kParameter = {R"(\$([\d@*#?$!-]))"};
    static const LazyRE2 kBackticks = {"`([^`]*)`"};
    static const LazyRE2 kText = {R"(\\\n|\\([^\x01])|(\$)|\\)"};
    std::string_view text;
    if (const bool braced = TakeExtra("${"); braced || TakeExtra("$((")) {
      const ShellWord inner = braced ? Enclosed("{", "}") : Enclosed("(", ")", 2);
      word.pieces.push_back(
          {Piece::Kind::kUnread, inner.pieces.size() > 1 ? inner.pieces[1].text : "", quoted});
      Append(word.pieces, inner.pieces);
    } else if (RE2::Consume(&rest_, *kParameter, &text)) {
      word.pieces.push_back({Piece::Kind::kUnread, std::string(text), quoted});
    } else if (RE2::Consume(&rest_, *kBackticks, &text)) {
      Within(text, [&] { word.pieces.push_back(Substitution(quoted, /*has_brackets=*/false)); });
    } else if (std::string_view dollar; RE2::Consume(&rest_, *kText, &text, &dollar)) {
      word.pieces.push_back({.text = absl::StrCat(text, dollar), .quoted = true});
    } else {
      Refuse();
    }
  }

  std::string_view rest_;
  Grammar grammar_;
  std::vector<const char*> pasted_;            // Where each kPasted is.
  std::optional<std::string_view> documents_;  // The lines that the next line break skips.
  bool refused_ = false;
  int depth_ = 0;
};

}  // namespace

std::optional<Command> ParseScript(std::string_view text, Grammar grammar) {
  constexpr size_t kLongest = 20'000;
  return text.size() > kLongest ? std::nullopt : Parser(text, grammar).Parse();
}

}  // namespace muster::steps
