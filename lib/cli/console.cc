#include "lib/cli/console.h"

#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/escape.h"
#include "lib/base/file_io.h"
#include "lib/render/text.h"

namespace muster::cli {

void Console::Print(std::string_view result) {
  if (status_.ok()) status_ = WriteAll(STDOUT_FILENO, result);
}

void Console::Print(const render::Document& document, const std::optional<std::string>& format,
                    size_t most_markdown_bytes) {
  Print(format == "markdown" ? render::ToMarkdown(document, most_markdown_bytes)
                             : render::ToText(document, WantsColor()));
}

void Console::Report(const Diagnostics& diagnostics) {
  WriteAll(STDERR_FILENO, diagnostics.ToString()).IgnoreError();
}

void Console::Tell(std::string_view lines) {
  const std::vector<std::string_view> each = absl::StrSplit(lines, '\n');
  WriteAll(STDERR_FILENO, JoinMapped(each, "\n", Printable)).IgnoreError();
}

void Console::Say(std::string_view message) const {
  WriteAll(STDERR_FILENO, absl::StrCat(program_, ": ", Printable(message), "\n")).IgnoreError();
}

std::optional<std::string> Environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

bool WantsColor() {
  return isatty(STDOUT_FILENO) == 1 && !Environment("NO_COLOR") && Environment("TERM") != "dumb";
}

}  // namespace muster::cli
