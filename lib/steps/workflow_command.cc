#include "lib/steps/workflow_command.h"

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/wording.h"
#include "re2/re2.h"

namespace muster::steps {
namespace {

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

}  // namespace muster::steps
