#include "lib/steps/facts.h"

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
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/steps/actions.h"
#include "lib/steps/script_output.h"
#include "lib/steps/script_syntax.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using workflow::Template;

// Returns the text of a template, with a hole for each expression that is not known.
Word WordOf(const Template& part, const expr::Scope* scope) {
  const expr::Node* whole = part.expression.get();
  if (whole == nullptr) return {expr::ToText(part.constant)};
  Word word;
  for (const expr::Node& node :
       whole->kind == expr::Node::Kind::kText ? std::span(whole->operands) : std::span(whole, 1)) {
    absl::StatusOr<expr::Value> value;
    if (node.kind == expr::Node::Kind::kLiteral) {
      value = node.literal;
    } else if (scope != nullptr) {
      value = expr::Evaluate(node, *scope);
    }
    word.Add(value.ok() && value->is_scalar() ? Word{expr::ToText(*value)}
                                              : Word{{kPasted}, {{.expression = &node}}});
  }
  return word;
}

// Returns the variable's name if the word is just one variable, and otherwise "".
std::string_view VariableIn(const Word& word) {
  return word.text.size() == 1 && !word.holes.empty() ? std::string_view(word.holes[0].variable)
                                                      : "";
}

// Returns the name before `=`, or an empty string.
std::string AssignedName(std::string_view text) {
  static const LazyRE2 kName = {R"(([\w.-]+)(?:\+?=|<<))"};
  std::string name;
  RE2::Consume(&text, *kName, &name);
  return name;
}

// Returns what `echo`, `printf` or `cat` prints. In a format, only %s is filled in.
Word Printed(std::string_view program, std::span<const Word> words) {
  if (!words.empty() && HasWord("-e -n --", words[0].text)) words = words.subspan(1);
  Word all;
  if (program == "printf" && !words.empty()) {
    Word format = words[0];
    for (words = words.subspan(1); !words.empty() && absl::StrContains(format.text, "%s");
         words = words.subspan(1)) {
      const size_t at = format.text.find("%s");
      all.Add(format.Part(0, at));
      all.Add(words[0]);
      format = format.Part(at + 2);
    }
    all.Add(format);
  }
  for (const Word& word : words) {
    if (!all.text.empty()) all.text += ' ';
    all.Add(word);
  }
  absl::StrReplaceAll({{"\\n", "\n"}}, &all.text);
  return all;
}

// Takes the commands of a pipe, the last one first.
bool EndsInTee(std::span<const StepFacts::Invocation> commands) {
  return !commands.empty() && commands[0].words[0].text == "tee" &&
         !std::ranges::all_of(commands, [](const auto& it) {
           return HasWord("cat echo printf tee", it.words[0].text);
         });
}

class Analysis {
 public:
  Analysis(const Word& script, const expr::Scope* scope)
      : script_(script), env_(scope == nullptr ? nullptr : scope->contexts.Find("env")) {}

  StepFacts Of(const Command& script) && {
    Walk(script, {}, /*caught=*/false);
    absl::flat_hash_map<std::string_view, std::vector<Word>> values;
    for (const auto& [name, value] : facts_.variables) values[name].push_back(value);
    for (const Assignment& output : std::vector(facts_.outputs)) {
      for (const Word& value : values[VariableIn(output.value)])
        facts_.outputs.push_back({output.name, value});
    }
    if (reads_any_variable_) {
      facts_.runs_programs = true;
      Append(facts_.tested, Mapped(facts_.variables, &Assignment::value));
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows within the loop.
    for (size_t i = 0; i < facts_.tested.size(); ++i) {
      for (const Word::Hole& hole : std::vector(facts_.tested[i].holes)) {
        if (const auto node = values.extract(hole.variable)) Append(facts_.tested, node.mapped());
      }
    }
    return std::move(facts_);
  }

 private:
  Word Expand(const Piece& piece) {
    static const LazyRE2 kParameter = {R"([#!]?(\w*)(:[-=?+])?)"};
    if (piece.kind == Piece::Kind::kText) return {piece.text};
    if (piece.kind == Piece::Kind::kPasted)
      return {{kPasted}, {script_.holes[std::stoul(piece.text)]}};
    if (piece.kind == Piece::Kind::kCommand) {
      Walk(*piece.command, {.other = true}, /*caught=*/false);
      return {{kPasted}, {{}}};
    }
    std::string name;
    std::string fallback;
    RE2::PartialMatch(piece.text, *kParameter, &name, &fallback);
    facts_.handles_empty |= !fallback.empty();
    facts_.can_fail |= fallback == ":?";
    reads_any_variable_ |= piece.text.starts_with('!');
    if (!name.empty()) facts_.variables_read.insert(name);
    const bool is_given = env_ != nullptr && piece.kind == Piece::Kind::kVariable &&
                          !name.starts_with("GITHUB_") &&
                          !Contains(facts_.variables, name, &Assignment::name);
    const expr::Value* value = is_given ? env_->Find(name) : nullptr;
    if (value != nullptr && value->is_string() && !absl::StrContains(value->string(), kPasted))
      return {value->string()};
    return {{kPasted}, {{name}}};
  }

  std::vector<Word> Expand(std::span<const ShellWord> words) {
    return Mapped(words, [&](const ShellWord& it) {
      Word word;
      for (const Piece& piece : it.pieces) word.Add(Expand(piece));
      return word;
    });
  }

  Sink Open(const Word& file) {
    const std::string_view variable = VariableIn(file);
    if (HasWord("GITHUB_OUTPUT GITHUB_ENV GITHUB_STEP_SUMMARY", variable))
      return {.outputs = variable == "GITHUB_OUTPUT", .env = variable == "GITHUB_ENV"};
    if (HasWord("/dev/null /dev/stdout /dev/stderr", file.text)) return {};
    facts_.files_written.push_back(file);
    return {.other = true};
  }

  // Changes `out`, and returns the text that the command is given to read.
  std::vector<Word> Redirect(const Command& command, Sink& out) {
    std::vector<Word> input;
    for (const auto& [symbol, target] : command.redirections) {
      const Word word = Expand({&target, 1})[0];
      if (symbol.starts_with('<')) {
        (symbol.starts_with("<<") ? input : facts_.files_read).push_back(word);
      } else if (const Sink sink = symbol.ends_with('&') ? Sink() : Open(word);
                 !symbol.starts_with('2')) {
        out = sink;
      }
    }
    return input;
  }

  // A failure that is `caught` does not end the script. Returns where the command's input ends up.
  Sink Walk(const Command& command, Sink out, bool caught) {
    const std::vector<Word> input = Redirect(command, out);
    std::vector<Word> words = Expand(command.words);
    if (command.kind == Command::Kind::kSimple) return Simple(std::move(words), input, out, caught);
    Append(facts_.tested, input);
    if (command.kind == Command::Kind::kCase) Append(facts_.tested, words);
    for (size_t i = 1; command.kind == Command::Kind::kFor && i < words.size(); ++i)
      facts_.variables.push_back({words[0].text, words[i]});
    if (command.kind == Command::Kind::kPipe) {
      const size_t first = facts_.commands.size();
      for (const Command& part : std::views::reverse(command.parts)) out = Walk(part, out, caught);
      facts_.pipes_into_tee |= !caught && EndsInTee(std::span(facts_.commands).subspan(first));
      return out;
    }
    bool catches = command.kind == Command::Kind::kIf || command.kind == Command::Kind::kOr;
    for (const Command& part : command.parts)
      Walk(part, out, std::exchange(catches, false) || caught);
    return {.other = true};
  }

  // Takes the assignments off the start of a command.
  void Assign(std::vector<Word>& words) {
    const bool declares = !words.empty() && HasWord("export local declare readonly", words[0].text);
    const bool exports = declares && words[0].text == "export";
    const auto end = declares ? words.end() : std::ranges::find_if(words, [](const Word& it) {
      return AssignedName(it.text).empty();
    });
    for (const Word& word : std::span(words.begin(), end)) {
      const std::string name = AssignedName(word.text);
      if (name.empty()) continue;
      facts_.variables.push_back({name, word.Part(word.text.find('=') + 1)});
      if (exports || end != words.end()) facts_.tested.push_back(facts_.variables.back().value);
    }
    words.erase(words.begin(), end);
  }

  Sink Simple(std::vector<Word> words, std::span<const Word> input, Sink out, bool caught) {
    Assign(words);
    if (words.empty()) return {};
    const std::string program = words[0].text;
    reads_any_variable_ |= HasWord("(( let eval source .", program) ||
                           (program == "set" && Contains(words, "-a", &Word::text));
    if (program == "tee") {
      for (const Word& file : std::span(words).subspan(1))
        out = file.text.starts_with('-') ? out : out | Open(file);
    }
    const bool copies =
        program == "tee" || (program == "cat" && words.size() == 1 && !input.empty());
    const bool prints =
        copies || (HasWord("echo printf", program) && !Contains(words, "-v", &Word::text));
    Append(words, input);
    const std::span<const Word> arguments = std::span(words).subspan(1);
    if (!prints || out.other) Append(facts_.tested, words);
    if (prints) {
      Record(Printed(program, copies ? input : arguments), out);
    } else if (!HasWord("true : set break continue shift", program)) {
      NoteFailure(program, arguments, caught);
      if (out.has_file()) Record({{kPasted}, {{}}}, out);
    }
    facts_.commands.push_back({std::move(words), prints && !out.other});
    return copies ? out : Sink{.other = true};
  }

  void NoteFailure(const std::string& program, std::span<const Word> arguments, bool caught) {
    const auto has = [&](std::string_view options) {
      return std::ranges::any_of(arguments,
                                 [&](const Word& it) { return HasWord(options, it.text); });
    };
    if (program == "exit") {
      facts_.can_fail |= !has("0");
      facts_.asserts |= !has("0") && !arguments.empty() && arguments[0].holes.empty();
      return;
    }
    const bool tests = HasWord("test [ [[ (( false", program);
    facts_.runs_programs |= !tests;
    facts_.handles_empty |= tests && (has("-z -n") || Contains(arguments, "", &Word::text));
    facts_.can_fail |= !caught;
    facts_.asserts |= !caught && (tests || (program == "jq" && has("-e --exit-status")));
  }

  void Record(const Word& lines, const Sink& out) {
    if (!out.has_file()) return;
    for (const std::string_view line : absl::StrSplit(lines.text, '\n', absl::SkipWhitespace())) {
      const Word whole = lines.Part(line.data() - lines.text.data(), line.size());
      const std::string name = AssignedName(line);
      const bool is_on_line = !name.empty() && line[name.size()] == '=';
      const Assignment record{name, is_on_line ? whole.Part(name.size() + 1) : whole};
      if (out.outputs) facts_.outputs.push_back(record);
      if (out.env) facts_.exports.push_back(record);
    }
  }

  const Word& script_;
  const expr::Value* env_;
  StepFacts facts_;
  bool reads_any_variable_ = false;  // As ${!A}, `eval` and arithmetic do.
};

StepFacts NotUnderstood() {
  return {.is_understood = false, .runs_programs = true, .can_fail = true, .may_log_git_in = true};
}

std::string TextOf(const StepFacts::Invocation& command) {
  return JoinMapped(command.words, " ", &Word::text) + " ";
}

void AddRequest(const StepFacts::Invocation& command, StepFacts& facts) {
  static const LazyRE2 kStart = {R"((gh \w+ \w+|\w+ [\w-]+) )"};
  static const LazyRE2 kLogsIn = {
      R"(^(gh auth|ssh-add|git (clone|init|remote) )|^git config .*(url|credential|http\.))"};
  static const LazyRE2 kNotOurs = {R"(--dry-run|^git push (-\S+ )*(\S*[:@]|\x01))"};
  static const LazyRE2 kTags = {R"(tags\b| tag )"};
  if (!HasWord("docker gh git npx ssh-add", command.words[0].text)) return;
  const std::string text = TextOf(command);
  facts.may_log_git_in |= RE2::PartialMatch(text, *kLogsIn);
  std::string_view rest = text;
  std::string_view start;
  const Request* known = RE2::Consume(&rest, *kStart, &start) ? FindRequest(start) : nullptr;
  if (known == nullptr || RE2::PartialMatch(text, *kNotOurs)) return;
  Request& request = facts.requests.emplace_back(*known);
  // A push that names no tag still counts if the job has made one, which the caller knows.
  const bool makes_nothing =
      request.makes == Request::Makes::kTag
          ? !RE2::PartialMatch(text, *kTags)
          : absl::StrContains(text, " --draft ") || absl::StrContains(text, " -d ");
  if (makes_nothing) request.makes = Request::Makes::kNothing;
}

// Adds what can be told from the text of a script in any language.
void AddMentions(const std::string& script, StepFacts& facts) {
  static const LazyRE2 kFails = {R"(\b(exit[ (]+1|throw)\b)"};
  static const LazyRE2 kInBash = {
      R"((?m)^\s*[^#\s].*?(\$\{?GITHUB_(?:OUTPUT|ENV|PATH|STEP_SUMMARY)\b\}?))"};
  static const LazyRE2 kInPowerShell = {
      R"((?mi)^\s*[^#\s].*?(\$env:GITHUB_(?:OUTPUT|ENV|PATH|STEP_SUMMARY)\b))"};
  static const LazyRE2 kStartsShell = {
      R"((?i)(^|[\s\\/])(bash|sh|wsl|msys2|pwsh|powershell)(\.exe)?["']?\s|\$GITHUB_\w+ *=[^=])"};
  if (!facts.is_understood) facts.asserts = RE2::PartialMatch(script, *kFails);
  if (absl::StrContains(script, "pipefail") || absl::StrContains(script, "PIPESTATUS"))
    facts.pipes_into_tee = false;
  facts.may_upload = absl::StrContains(script, "@actions/artifact") ||
                     absl::StrContains(script, "ACTIONS_RUNTIME_TOKEN");
  if (!absl::StrContains(script, "GITHUB_") || RE2::PartialMatch(script, *kStartsShell)) return;
  RE2::PartialMatch(script, *kInBash, &facts.file_as_in_bash);
  RE2::PartialMatch(script, *kInPowerShell, &facts.file_as_in_powershell);
}

bool IsExclusiveUpload(const workflow::Step& step) {
  // Before version 4, uploads with one name were merged.
  static const LazyRE2 kSinceVersion4 = {R"(@(v[4-9].*|v\d\d.*|[0-9a-f]{40}|main)$)"};
  const auto is = [&](std::string_view input, std::string_view value, bool by_default) {
    const workflow::Binding* given = FindFolded(step.with, input);
    return given == nullptr ? by_default : given->value.Raw() == value;
  };
  // An optional upload, such as a crash dump, seldom happens twice in a run.
  return RE2::PartialMatch(step.uses, *kSinceVersion4) && is("overwrite", "false", true) &&
         is("archive", "true", true) && !is("if-no-files-found", "ignore", false);
}

void AddArtifacts(const workflow::Step& step, const Transfer& transfer, StepFacts& facts) {
  const auto given = [&](std::string_view input) { return FindFolded(step.with, input); };
  if (const auto& it = transfer.upload) {
    facts.upload = {.name = given(it->input),
                    .usual_name = it->usual,
                    .is_exclusive = facts.role == Role::kUpload && IsExclusiveUpload(step)};
    // A file that is not archived gives the artifact its own name.
    facts.may_upload = given("archive") != nullptr;
  }
  const workflow::Binding* run = given("run-id");
  if (!transfer.download || given("artifact-ids") != nullptr ||
      (run != nullptr && run->value.Raw() != "${{ github.run_id }}"))
    return;
  const workflow::Binding* name = given(transfer.download->input);
  if (name == nullptr) name = given("pattern");
  facts.download = {name, transfer.download->usual,
                    name == nullptr ? transfer.download->usual == "*" : name == given("pattern")};
}

StepFacts AnalyzeAction(const workflow::Step& step, const expr::Scope* scope) {
  StepFacts facts{.role = RoleOf(step.uses), .runs_programs = true, .can_fail = true};
  for (const workflow::Binding& input : step.with)
    facts.tested.push_back(WordOf(input.value, scope));
  const auto script_has = [&](std::string_view text) {
    return facts.role == Role::kScript && std::ranges::any_of(facts.tested, [&](const Word& it) {
             return absl::StrContainsIgnoreCase(it.text, text);
           });
  };
  facts.asserts = facts.role == Role::kAllGreen || script_has("setFailed") || script_has("throw ");
  if (const Request* request = FindRequest(step.uses)) facts.requests = {*request};
  if (const Transfer* transfer = FindTransfer(step.uses)) {
    AddArtifacts(step, *transfer, facts);
  } else {
    const bool is_unknown = facts.role == Role::kOther || workflow::LocalActionFolder(step.uses);
    facts.may_upload = (is_unknown && facts.requests.empty()) || script_has("artifact");
    facts.may_log_git_in =
        is_unknown || absl::StrContains(step.uses, "git") || absl::StrContains(step.uses, "ssh");
  }
  return facts;
}

}  // namespace

bool StepFacts::Runs(std::string_view start) const {
  return std::ranges::any_of(commands, [&](const Invocation& it) {
    return start.starts_with(it.words[0].text) && TextOf(it).starts_with(absl::StrCat(start, " "));
  });
}

Word Word::Part(size_t start, size_t size) const {
  Word part{text.substr(start, size)};
  const auto first =
      holes.begin() + std::ranges::count(std::string_view(text).substr(0, start), kPasted);
  part.holes.assign(first, first + std::ranges::count(part.text, kPasted));
  return part;
}

void Word::Add(const Word& more) {
  text += more.text;
  Append(holes, more.holes);
}

StepFacts AnalyzeScript(const Template& script, const expr::Scope* scope) {
  const Word text = WordOf(script, scope);
  if (std::ranges::count(text.text, kPasted) != std::ssize(text.holes)) return NotUnderstood();
  const std::optional<Command> command = ParseScript(text.text, Grammar::kFull);
  return command ? Analysis(text, scope).Of(*command) : NotUnderstood();
}

StepFacts AnalyzeStep(const workflow::Step& step, const expr::Scope* scope) {
  // PowerShell is not listed: a command that the parser accepts means much the same there.
  static const LazyRE2 kOtherLanguage = {R"(^(python|node|perl|ruby|julia|Rscript))"};
  if (step.OnlyWaits()) return {};
  if (!step.run) return AnalyzeAction(step, scope);
  const bool is_other =
      step.options.shell && RE2::PartialMatch(step.options.shell->Raw(), *kOtherLanguage);
  StepFacts facts = is_other ? NotUnderstood() : AnalyzeScript(*step.run, scope);
  for (const StepFacts::Invocation& command : facts.commands) AddRequest(command, facts);
  AddMentions(WordOf(*step.run, nullptr).text, facts);
  return facts;
}

}  // namespace muster::steps
