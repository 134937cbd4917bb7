#include "lib/sandbox/runner_files.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/steps/machine.h"
#include "lib/steps/script_output.h"

namespace muster::sandbox {

absl::StatusOr<steps::Variables> ParseRecords(std::string_view text) {
  constexpr size_t kMostBytes = 1 << 20;
  if (text.size() > kMostBytes) return absl::InvalidArgumentError("more than 1 MiB");
  if (ValidUtf8Length(text) < text.size() || absl::StrContains(text, '\0'))
    return absl::InvalidArgumentError("bytes that are not text");
  steps::Variables records;
  const std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (line->empty()) continue;
    const size_t equals = line->find('=');
    const size_t block = line->find("<<");
    if (equals == block || std::min(equals, block) == 0)
      return absl::InvalidArgumentError("the line " + Quote(*line));
    std::string& value = records[std::string(line->substr(0, std::min(equals, block)))];
    if (equals < block) {
      value = line->substr(equals + 1);
      continue;
    }
    const auto end = std::find(line + 1, lines.end(), line->substr(block + 2));
    if (end == lines.end())
      return absl::InvalidArgumentError("no closing delimiter for " + Quote(*line));
    value = absl::StrJoin(line + 1, end, "\n");
    line = end;
  }
  return records;
}

absl::StatusOr<steps::StepResult> ParsePrintedCommands(std::string_view printed) {
  steps::StepResult step_result;
  std::string token;  // Set while commands are stopped.
  for (const std::string_view line : absl::StrSplit(printed, absl::ByAnyChar("\r\n"))) {
    const std::optional<steps::WorkflowCommand> command = steps::ParseWorkflowCommand(line, token);
    if (!command) continue;
    if (!token.empty()) {
      if (absl::EqualsIgnoreCase(command->verb, token)) token.clear();
    } else if (command->verb == "stop-commands") {
      token = command->data;
    } else if (command->verb == "add-mask") {
      step_result.masks.push_back(command->data);
    } else if (command->verb == "set-output" && !command->name.empty()) {
      step_result.outputs[command->name] = command->data;
    } else if (HasWord("set-output set-env add-path", command->verb)) {
      return absl::InvalidArgumentError(Quote(line));
    }
  }
  return step_result;
}

std::string EndOf(std::string_view printed) {
  constexpr size_t kMostLines = 6;
  constexpr int kLongestLine = 200;
  const std::vector<std::string_view> lines = absl::StrSplit(printed, '\n', absl::SkipWhitespace());
  return JoinMapped(std::span(lines).last(std::min(lines.size(), kMostLines)), "\n",
                    [](std::string_view line) { return Ellipsize(Printable(line), kLongestLine); });
}

}  // namespace muster::sandbox
