// Writes the completion scripts for bash, zsh and fish.

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cli/front_command.h"
#include "lib/host/process.h"

namespace muster::cli {
namespace {

constexpr std::string_view kShells = "bash zsh fish";

struct Flag {
  std::string name;
  bool takes_value = false;
  std::string choices;  // The choices are separated by spaces.
  std::string help;
};

absl::StatusOr<std::vector<Flag>> FlagsOf(const Tool& tool) {
  ASSIGN_OR_RETURN(const Subprocess::Result table,
                   Subprocess::Run({ProgramOf(tool.name), "--list-flags"}));
  if (table.exit_code != 0) return absl::InternalError(table.err.substr(0, table.err.find('\n')));
  std::vector<Flag> flags;
  for (const std::string_view line : absl::StrSplit(table.out, '\n', absl::SkipEmpty())) {
    const std::vector<std::string> cells = absl::StrSplit(line, '\t');
    flags.push_back(
        {cells.at(0), !cells.at(1).empty(),
         absl::StrContains(cells[1], '|') ? absl::StrReplaceAll(cells[1], {{"|", " "}}) : "",
         cells.at(2)});
  }
  return flags;
}

std::string Quoted(std::string_view text) {
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}}), "'");
}

std::string Programs() {
  return "muster " +
         JoinMapped(kTools, " ", [](const Tool& it) { return absl::StrCat("muster-", it.name); });
}

std::string Commands() { return JoinMapped(kTools, " ", &Tool::name) + " completions help"; }

std::string BashCases(const Tool& tool, std::span<const Flag> flags) {
  std::string cases;
  for (const Flag& flag : flags) {
    if (flag.takes_value)
      absl::StrAppend(&cases, "    ", tool.name, ":--", flag.name, ") words='", flag.choices,
                      "' ;;\n");
  }
  return absl::StrCat(cases, "    ", tool.name, ":*) [[ $word != -* ]] || words='",
                      JoinMapped(flags, " ", [](const Flag& it) { return "--" + it.name; }),
                      "' ;;\n");
}

std::string BashScript(std::string_view cases) {
  return absl::StrCat(R"(_muster() {
  local tool=${COMP_WORDS[0]##*/} word=${COMP_WORDS[COMP_CWORD]} words=
  tool=${tool#muster-}
  [[ $tool != muster || $COMP_CWORD == 1 ]] || tool=${COMP_WORDS[1]}
  case $tool:${COMP_WORDS[COMP_CWORD - 1]} in
    muster:* | help:*) words=')",
                      Commands(), "' ;;\n    completions:*) words='", kShells, "' ;;\n", cases,
                      R"(  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _muster )",
                      Programs(), "\n");
}

std::string ZshCases(const Tool& tool, std::span<const Flag> flags) {
  const auto spec = [](const Flag& it) {
    const std::string values = it.choices.empty() ? "_files" : absl::StrCat("(", it.choices, ")");
    return Quoted(absl::StrCat("*--", it.name, "[",
                               absl::StrReplaceAll(it.help, {{"]", "\\]"}, {":", "\\:"}}), "]",
                               it.takes_value ? ":value:" + values : ""));
  };
  return absl::StrCat("    ", tool.name, ") _arguments \\\n      ",
                      JoinMapped(flags, " \\\n      ", spec), " '*:file:_files' ;;\n");
}

std::string ZshScript(std::string_view cases) {
  return absl::StrCat("#compdef ", Programs(), R"(
_muster() {
  local tool=${${words[1]:t}#muster-}
  if [[ $tool == muster ]] && ((CURRENT > 2)); then
    tool=$words[2]
    shift words
    ((CURRENT--))
  fi
  case $tool in
    muster | help) compadd )",
                      Commands(), " ;;\n    completions) compadd ", kShells, " ;;\n", cases,
                      R"(  esac
}
if [[ $funcstack[1] == _muster ]]; then _muster "$@"; else compdef _muster )",
                      Programs(), "; fi\n");
}

std::string FishCases(const Tool& tool, std::span<const Flag> flags) {
  std::string lines = absl::StrCat("complete -c muster -n __fish_use_subcommand -f -a ", tool.name,
                                   " -d ", Quoted(tool.answers), "\n");
  for (const Flag& flag : flags) {
    const std::string value = flag.choices.empty() ? " -r" : " -x -a " + Quoted(flag.choices);
    const std::string rest = absl::StrCat(" -l ", flag.name, flag.takes_value ? value : "", " -d ",
                                          Quoted(flag.help), "\n");
    absl::StrAppend(&lines, "complete -c muster -n '__fish_seen_subcommand_from ", tool.name, "'",
                    rest, "complete -c muster-", tool.name, rest);
  }
  return lines;
}

std::string FishScript(std::string_view cases) {
  return absl::StrCat("complete -c muster -n __fish_use_subcommand -f -a 'completions help'\n",
                      "complete -c muster -n '__fish_seen_subcommand_from completions' -x -a '",
                      kShells, "'\n", cases);
}

struct Shell {
  std::string_view name;
  std::string (*cases)(const Tool&, std::span<const Flag>);
  std::string (*script)(std::string_view);
};

}  // namespace

absl::StatusOr<std::string> CompletionScript(std::string_view shell) {
  constexpr std::array<Shell, 3> kWriters = {{{"bash", BashCases, BashScript},
                                              {"zsh", ZshCases, ZshScript},
                                              {"fish", FishCases, FishScript}}};
  const Shell* writer = FindByName(kWriters, shell);
  if (writer == nullptr)
    return absl::InvalidArgumentError(UnknownName("shell", shell, NamesOf(kWriters)));
  std::string cases;
  for (const Tool& tool : kTools) {
    ASSIGN_OR_RETURN(const std::vector<Flag> flags, FlagsOf(tool));
    cases += writer->cases(tool, flags);
  }
  return writer->script(cases);
}

}  // namespace muster::cli
