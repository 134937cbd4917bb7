#include "tests/support/transcript.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace muster::testing {
namespace {

class StepReader {
 public:
  explicit StepReader(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }

  std::string_view NextLine() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
    ++line_;
    return line;
  }

  void Begin(Step::Kind kind, std::string_view subject) {
    Step step{.kind = kind, .subject = std::string(subject), .line = line_};
    while (kind == Step::Kind::kCommand && step.subject.ends_with('\\')) {
      absl::StrAppend(&step.subject, "\n", NextLine());
    }
    step.body = rest_.substr(0, 0);
    steps_.push_back(step);
  }

  // Makes the last step's body reach to the end of the line just read.
  void ExtendBody() {
    if (!steps_.empty()) steps_.back().body = {steps_.back().body.begin(), rest_.begin()};
  }

  const std::vector<Step>& steps() const { return steps_; }

 private:
  std::string_view rest_;
  int line_ = 0;
  std::vector<Step> steps_;
};

void ReadFencedBlock(std::string_view opening, StepReader& reader) {
  const std::string_view fence = opening.substr(0, opening.find_first_not_of('`'));
  const bool console = opening.ends_with("console");
  bool in_step = false;
  for (bool first = true; !reader.done(); first = false) {
    std::string_view line = reader.NextLine();
    if (line == fence) return;
    if (console && absl::ConsumePrefix(&line, "$ ")) {
      reader.Begin(Step::Kind::kCommand, line);
      in_step = true;
    } else if (first && !console && absl::ConsumePrefix(&line, "# ") &&
               !absl::StrContains(line, ' ')) {
      reader.Begin(Step::Kind::kFile, line);
      in_step = true;
    } else if (in_step) {
      reader.ExtendBody();
    }
  }
}

}  // namespace

std::vector<Step> ParseGolden(std::string_view text) {
  StepReader reader(text);
  while (!reader.done()) {
    std::string_view line = reader.NextLine();
    if (absl::ConsumePrefix(&line, "=== ")) {
      reader.Begin(Step::Kind::kFreshFolder, line);
    } else if (absl::ConsumePrefix(&line, "--- ")) {
      reader.Begin(Step::Kind::kFile, line);
    } else if (absl::ConsumePrefix(&line, "$ ")) {
      reader.Begin(Step::Kind::kCommand, line);
    } else if (!line.empty()) {
      reader.ExtendBody();
    }
  }
  return reader.steps();
}

std::vector<Step> ParseManual(std::string_view text) {
  StepReader reader(text);
  reader.Begin(Step::Kind::kFreshFolder, "");
  while (!reader.done()) {
    const std::string_view line = reader.NextLine();
    if (line.starts_with("## ")) reader.Begin(Step::Kind::kFreshFolder, line);
    if (line.starts_with("```")) ReadFencedBlock(line, reader);
  }
  return reader.steps();
}

}  // namespace muster::testing
