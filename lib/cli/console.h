#ifndef MUSTER_LIB_CLI_CONSOLE_H_
#define MUSTER_LIB_CLI_CONSOLE_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "lib/base/diagnostics.h"
#include "lib/render/document.h"
#include "lib/render/markdown.h"

namespace muster::cli {

// Results go to stdout and everything else to stderr.
class Console {
 public:
  explicit Console(std::string program) : program_(std::move(program)) {}

  // A failure to write is kept for `status`.
  void Print(std::string_view result);

  // As Markdown if that is the format, and else as text.
  void Print(const render::Document& document, const std::optional<std::string>& format,
             size_t most_markdown_bytes = render::kStepSummaryBytes);

  static void Report(const Diagnostics& diagnostics);

  // One line on stderr, after the program's name.
  void Say(std::string_view message) const;

  // Lines on stderr, as they are.
  static void Tell(std::string_view lines);

  const absl::Status& status() const { return status_; }

 private:
  std::string program_;
  absl::Status status_;
};

// Whether stdout is a terminal whose user has not declined colour.
bool WantsColor();

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_CONSOLE_H_
