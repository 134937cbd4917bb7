// Generates scripts, and compares what the reader knows of them with what bash and dash do.

#include "lib/steps/script.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/steps/masks.h"
#include "lib/steps/script_output.h"
#include "tests/support/scratch.h"

namespace muster::steps {
namespace {

using expr::Value;
using Records = std::map<std::string, std::string>;

// Grows a script from a grammar, in which @ and a letter stand for a part.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string Grow(std::string_view pattern, int depth = 0) {
    std::string text;
    for (size_t i = 0; i < pattern.size(); ++i)
      text += pattern[i] == '@' ? Grow(Part(pattern[++i], depth), depth + 1)
                                : std::string(1, pattern[i]);
    return text;
  }

 private:
  std::string_view Any(std::initializer_list<std::string_view> all) {
    return all.begin()[random_() % all.size()];
  }

  // The rare forms are those that the reader may give up on.
  std::string_view Part(char kind, int depth) {
    const bool rare = random_() % 12 == 0;
    switch (kind) {
      case 'k':
        return Any({"a", "b"});
      case 'x':
        return Any({"X", "Y"});
      case 'f':
        return Any({"\"$GITHUB_OUTPUT\"", "$GITHUB_OUTPUT", "\"${GITHUB_ENV}\""});
      case 'w':
        return rare ? Any({"$SPACED", "\"$SPACED\"", "'a\\tb'", "*", "$(echo @k)", "$UNSET",
                           "$EMPTY", "x%25y", "${X:-z}", "~", "\"$(./writes)\"", "A", "'x;y'"})
                    : Any({"one", "two", "'t o'", "\"$@x\"", "$@x", "\"${@x}s\"", "\"\""});
      case 't':
        return rare ? Any({"[ -f writes ]", "[ -f none ]", "grep -q z writes", "[[ @w == @w ]]",
                           "[ @w == @w ]", "[[ -n @w && @w != @w || -z @w ]]", "@e @r",
                           "@x=$(false; true)", "@x=$(exit 3)", "@x=$(@s)$(@s)", "@s | @s",
                           "true $(./writes)", "[ -n @w", "@x=$(@s | cat)"})
                    : Any({"[ @w = @w ]", "[ @w != @w ]", "test -n @w", "[ -z @w ]", "@s",
                           "@x=$(@s)", "@x=\"$(@s)\"", "export @x=$(@s)", "@x=@w"});
      case 's':
        return Any({"true", "false", "echo one", "cat none", "cat writes", "test -n \"$@x\""});
      case 'e':
        return rare ? Any({"echo -n @k=@w", "echo @k=@w @w", "printf %s @w", "./writes",
                           "echo -n @w", "echo \"so ::set-output name=@k::\"@w",
                           "echo '::debug::##[set-output name=@k;]'@w", "echo ::stop-commands::z"})
                    : Any({"echo @k=@w", "echo \"@k=\"@w", "echo @k=@w@w"});
      case 'p':
        return Any({"echo '::set-output name=@k::'@w", "echo 'so ##[set-output name=@k;]'@w",
                    "echo ::add-mask::@w", "echo '##[add-mask]'@w", "echo @w"});
      case 'r':
        return rare ? Any({"> @f", ">&2", ">&1", ">/dev/null", ">note", ">no/note", "2>&1",
                           ">> @f 2>&1", "2>&1 >> @f", "1>> @f", "2>> @f", ">> @f >&2", "| tee @f",
                           "| tee -a @f | cat", "| cat", "| cat >> @f"})
                    : Any({">> @f", ">> @f", "| tee -a @f", "| tee -a @f @f", "| tee -a @f >> @f",
                           "| tee -a @f | tee -a @f", "| tee -a note @f >/dev/null"});
      case 'o':
        return rare ? Any({"exit 0", "set +e", "set -e", "set -x", "set +o errexit", "set -eu",
                           "local @x=$(@s)", "@x=@w | tee -a @f", "exit 0 | tee", "@p @r", "@e"})
                    : Any({"@e @r", "@e @r", "@e @r", "@p", "@x=@w", "@x=$(@s)"});
      default:
        return depth > 2 ? "@o"
                         : Any({"@o", "@o", "@o", "if @t; then @c; else @c; fi", "@t && @c",
                                "if ! @t; then @c; elif @t; then @c; fi", "@t || @c", "! @t",
                                "@t && @c || @c", "{ @e; @t; @e; } @r", "{ @c; @c; }",
                                "{ @e; @e @r; } @r"});
    }
  }

  std::mt19937 random_;
};

// What the runner has when a script ends.
struct Result {
  Records outputs;
  Records env;
  std::vector<Mask> masks;
};

// False for a line that fails the step.
bool AddRecords(const std::string& path, Records& records) {
  const std::string text = ReadFile(path).value();
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    const size_t equals = line.find('=');
    if (equals == std::string_view::npos) return false;
    records[std::string(line.substr(0, equals))] = line.substr(equals + 1);
  }
  return true;
}

void AddCommands(std::string_view printed, Result& result) {
  for (const std::string_view line : absl::StrSplit(printed, '\n')) {
    const WorkflowCommand command = ParseWorkflowCommand(line).value_or(WorkflowCommand());
    if (command.verb == "stop-commands") return;
    if (command.verb == "set-output") result.outputs[command.name] = command.data;
    if (command.verb == "add-mask") result.masks.push_back({Value::String(command.data), true});
  }
}

Value ValueOf(const Writes& writes, const std::string& name) {
  Value value = expr::Choose(writes.spoiled, AtRunTime("spoiled", {}), Value::String(""));
  for (const Writes::Write& write : writes.later) {
    if (write.name == name) value = expr::Choose(write.when.Decided(), write.value, value);
  }
  return value;
}

struct Shell {
  std::string command;
  bool in_bash = true;
  bool stops_on_error = true;
};

class ScriptTest : public ::testing::Test {
 protected:
  ScriptTest() {
    folder_.Write("writes", "#!/bin/sh\necho a=program >>\"$GITHUB_OUTPUT\"\n");
    EXPECT_EQ(folder_.Shell("chmod +x writes"), "");
  }

  std::optional<ScriptEffect> Read(const std::string& text, const Shell& shell) const {
    return ReadScript({.text = text,
                       .name = "s",
                       .in_bash = shell.in_bash,
                       .stops_on_error = shell.stops_on_error},
                      [&](const std::string& name) {
                        return variables_.contains(name) ? Value::String(variables_.at(name))
                                                         : AtRunTime(name, {});
                      });
  }

  // Nothing if the step fails.
  std::optional<Result> Run(const std::string& text, const Shell& shell) {
    for (const char* name : {"outputs", "env"}) folder_.Write(name, "");
    folder_.Write("script", text);
    std::vector<std::string> variables = {"GITHUB_OUTPUT=outputs", "GITHUB_ENV=env", "UNSET",
                                          "BASH_ENV"};
    for (const auto& [name, value] : variables_)
      variables.push_back(absl::StrCat(name, "=", value));
    const Subprocess::Result ran =
        Subprocess::Run(
            {"sh", "-c", absl::StrCat("cd \"$0\" && exec ", shell.command, " script 2>&1"),
             folder_.root()},
            variables)
            .value();
    Result result;
    AddCommands(ran.out, result);
    const bool valid = AddRecords(folder_.Path("outputs"), result.outputs) &&
                       AddRecords(folder_.Path("env"), result.env);
    return ran.exit_code == 0 && valid ? std::optional(result) : std::nullopt;
  }

  // Returns whether the reader knows a value that is not empty.
  static bool Compare(const ScriptEffect& read, Result real) {
    bool knows = false;
    const auto compare = [&](const Value& value, const std::string& truth, std::string_view what) {
      if (value.is_unknown()) return;
      EXPECT_EQ(value.string(), truth) << what;
      knows |= !truth.empty();
    };
    for (const std::string name : {"a", "b"}) {
      const Value output = ValueOf(read.outputs, name);
      compare(output, real.outputs[name], "output " + name);
      compare(AsSent(output, read.masks),
              AsSent(Value::String(real.outputs[name]), real.masks).string(), "sent " + name);
      compare(ValueOf(read.env, name), real.env[name], "variable " + name);
    }
    return knows;
  }

 private:
  testing::Scratch folder_;
  Records variables_ = {{"X", "one"}, {"Y", "two"}, {"EMPTY", ""}, {"SPACED", " a  b"}};
};

TEST_F(ScriptTest, KnowsOnlyWhatBashAndDashDo) {
  const std::vector<Shell> shells = {{"bash -e"},
                                     {"bash --noprofile --norc -e -o pipefail"},
                                     {.command = "bash", .stops_on_error = false},
                                     {.command = "dash -e", .in_bash = false}};
  const char* wanted = std::getenv("MUSTER_SCRIPTS");
  const uint32_t scripts = wanted != nullptr ? std::stoi(wanted) : 1200;
  std::vector<uint32_t> known(shells.size());
  for (uint32_t seed = 0; seed < scripts && !HasFailure(); ++seed) {
    const std::string text = Generator(seed).Grow("@c\n@c\n@o\ntrue\n");
    const Shell& shell = shells[seed % shells.size()];
    SCOPED_TRACE(absl::StrCat("seed ", seed, ", ", shell.command, ":\n", text));
    const std::optional<ScriptEffect> read = Read(text, shell);
    const std::optional<Result> real = read ? Run(text, shell) : std::nullopt;
    if (real && Compare(*read, *real)) ++known[seed % shells.size()];
  }
  RecordProperty("known", absl::StrJoin(known, " "));
  EXPECT_GT(std::ranges::min(known), scripts / shells.size() / 5);
}

TEST_F(ScriptTest, DoesNotReadAScriptThatMayRedirectItsOutputs) {
  const std::string write = "\necho a=1 >>\"$GITHUB_OUTPUT\"\n";
  EXPECT_TRUE(Read("X=$(date)" + write, {"bash -e"}));
  for (const char* line : {"IFS=,", "GITHUB_OUTPUT=other", "X=$(echo b=2 >>\"$GITHUB_OUTPUT\")"})
    EXPECT_FALSE(Read(line + write, {"bash -e"})) << line;
}

}  // namespace
}  // namespace muster::steps
