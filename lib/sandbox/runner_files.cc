#include "lib/sandbox/runner_files.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/escape.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/steps/machine.h"
#include "re2/re2.h"

namespace muster::sandbox {

absl::StatusOr<steps::Variables> ParseRecords(std::string_view text) {
  constexpr size_t kMostBytes = 1 << 20;
  if (text.size() > kMostBytes) return absl::InvalidArgumentError("more than 1 MiB");
  if (ValidUtf8Length(text) < text.size() || absl::StrContains(text, '\0'))
    return absl::InvalidArgumentError("bytes that are no text");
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
    if (end == lines.end()) return absl::InvalidArgumentError("no end to " + Quote(*line));
    value = absl::StrJoin(line + 1, end, "\n");
    line = end;
  }
  return records;
}

absl::StatusOr<steps::Variables> ParsePrintedOutputs(std::string_view printed) {
  static const LazyRE2 kOutput = {R"(\s*::set-output name=(.*?)::(.*?)\r?)"};
  static const LazyRE2 kRefused = {R"(^\s*::(set-env|add-path)\b)"};
  steps::Variables outputs;
  for (const std::string_view line : absl::StrSplit(printed, '\n')) {
    if (std::string name, value; RE2::FullMatch(line, *kOutput, &name, &value))
      outputs[name] = absl::StrReplaceAll(value, {{"%0A", "\n"}, {"%0D", "\r"}, {"%25", "%"}});
    if (RE2::PartialMatch(line, *kRefused)) return absl::InvalidArgumentError(Quote(line));
  }
  return outputs;
}

std::string EndOf(std::string_view printed) {
  constexpr size_t kMostLines = 6;
  constexpr int kLongestLine = 200;
  const std::vector<std::string_view> lines = absl::StrSplit(printed, '\n', absl::SkipWhitespace());
  return JoinMapped(std::span(lines).last(std::min(lines.size(), kMostLines)), "\n",
                    [](std::string_view line) { return Ellipsize(Printable(line), kLongestLine); });
}

}  // namespace muster::sandbox
