#include "lib/steps/script_output.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/expr/describe.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/masks.h"
#include "lib/steps/script.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

using expr::Condition;
using expr::Value;

constexpr std::string_view kVerbs =
    "add-mask add-matcher add-path debug echo endgroup error group notice remove-matcher "
    "save-state set-env set-output stop-commands warning";

using Escapes = std::vector<std::pair<std::string_view, std::string_view>>;

std::string Unescaped(std::string_view text, Escapes escapes) {
  escapes.insert(escapes.end(), {{"%0D", "\r"}, {"%0A", "\n"}, {"%25", "%"}});
  return absl::StrReplaceAll(text, escapes);
}

std::string NameAmong(std::string_view properties, char separator) {
  constexpr std::string_view kKey = "name=";
  std::string name;
  for (const std::string_view property : absl::StrSplit(properties, separator)) {
    if (absl::StartsWithIgnoreCase(property, kKey)) name = property.substr(kKey.size());
  }
  return name;
}

}  // namespace

std::optional<WorkflowCommand> ParseWorkflowCommand(std::string_view line, std::string_view token) {
  static const LazyRE2 kColons = {R"(\s*::(.*?)(?: \s*(.*?)\s*)?::(.*))", RE2::Latin1};
  static const LazyRE2 kBrackets = {R"(##\[([^ \]]*) ?([^\]]*)\](.*))", RE2::Latin1};
  std::string verb;
  std::string_view properties;
  std::string_view data;
  const auto is_known = [&] {
    absl::AsciiStrToLower(&verb);
    return !verb.empty() && (HasWord(kVerbs, verb) || absl::EqualsIgnoreCase(verb, token));
  };
  if (RE2::FullMatch(line, *kColons, &verb, &properties, &data) && is_known()) {
    return WorkflowCommand{verb,
                           Unescaped(NameAmong(properties, ','), {{"%3A", ":"}, {"%2C", ","}}),
                           Unescaped(data, {})};
  }
  if (!RE2::PartialMatch(line, *kBrackets, &verb, &properties, &data) || !is_known())
    return std::nullopt;
  const Escapes escapes = {{"%3B", ";"}, {"%5D", "]"}};
  return WorkflowCommand{verb, Unescaped(NameAmong(properties, ';'), escapes),
                         Unescaped(data, escapes)};
}

bool MentionsWorkflowCommand(std::string_view text) {
  static const LazyRE2 kStart = {R"((?i)(::|##\[)(set-|add-mask|add-path|stop-commands))"};
  return RE2::PartialMatch(text, *kStart);
}

namespace {

// Returns the text before the first unknown.
std::string KnownStart(std::span<const Value> parts) {
  return JoinMapped(std::span(parts.begin(), std::ranges::find_if(parts, &Value::is_unknown)), "",
                    expr::ToText);
}

Value WithStart(std::string_view start, std::span<const Value> parts) {
  std::vector<Value> all = {Value::String(start)};
  all.insert(all.end(), std::ranges::find_if(parts, &Value::is_unknown), parts.end());
  return expr::Concatenate(all);
}

}  // namespace

bool ScriptOutput::Echo(std::span<const Value> parts, const Sink& sink, const Condition& when) {
  static const LazyRE2 kOption = {R"(^-[neE]+( |$))"};
  const std::string line = JoinMapped(parts, "", expr::Display);
  // Shells differ on options and backslashes, and another line would be another record.
  const bool is_plain =
      line.find_first_of("\\\n\r") == std::string::npos && !RE2::PartialMatch(line, *kOption);
  const bool has_command = MentionsWorkflowCommand(line);
  if ((!is_plain && (has_command || sink.has_file())) || (has_command && sink.other)) return false;
  if (sink.has_file() && !Record(parts, sink, when)) return false;
  if (!sink.log) return true;
  if (has_command && !Log(parts, when)) return false;
  line_is_open_ = is_plain ? line_is_open_ & !when : line_is_open_ | when;
  return true;
}

bool ScriptOutput::Record(std::span<const Value> parts, const Sink& sink, const Condition& when) {
  static const LazyRE2 kRecord = {R"((\w[\w.-]*)=(.*))"};
  std::string name;
  std::string start;
  if (!RE2::FullMatch(KnownStart(parts), *kRecord, &name, &start)) return false;
  const Writes::Write write{name, WithStart(start, parts), when};
  if (sink.outputs) effect_.outputs.later.push_back(write);
  if (sink.env && name != "NODE_OPTIONS") effect_.env.later.push_back(write);
  return true;
}

bool ScriptOutput::Log(std::span<const Value> parts, const Condition& when) {
  const bool is_known = std::ranges::none_of(parts, &Value::is_unknown);
  const std::optional<WorkflowCommand> command = ParseWorkflowCommand(KnownStart(parts));
  if (!command) return is_known && line_is_open_.is_false();
  // An escape could start in one part and end in another.
  if (!is_known && absl::StrContains(JoinMapped(parts, "", expr::Display), '%')) return false;
  const Value data = WithStart(command->data, parts);
  // After other text on its line, it may not count as a command.
  const bool starts_line = (line_is_open_ & when).Decided().is_false();
  if (command->verb == "add-mask") {
    const Condition counts =
        starts_line ? true : expr::Truth(AtRunTime("whether a mask starts its line", step_));
    effect_.masks.push_back({data, when & counts, step_});
    return true;
  }
  if (!starts_line || HasWord("set-env add-path stop-commands", command->verb)) return false;
  if (command->verb != "set-output") return true;
  printed_.push_back({command->name, data, when});
  return !command->name.empty();
}

void ScriptOutput::Spoil(const Condition& when) {
  for (Writes* file : {&effect_.outputs, &effect_.env}) {
    file->spoiled = file->spoiled | when;
    for (Writes::Write& write : file->later) write.when = write.when & !when;
  }
}

ScriptEffect ScriptOutput::Finish() && {
  // The runner reads the file last, so all that is in it wins over what was printed.
  for (Writes::Write& write : printed_) write.when = write.when & !effect_.outputs.spoiled;
  effect_.outputs.later.insert(effect_.outputs.later.begin(), printed_.begin(), printed_.end());
  return std::move(effect_);
}

}  // namespace muster::steps
