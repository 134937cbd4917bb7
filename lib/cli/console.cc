#include "lib/cli/console.h"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/escape.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/render/text.h"

namespace muster::cli {

void Console::Print(std::string_view result) {
  if (status_.ok()) status_ = WriteAll(kStdout, result);
}

void Console::Print(const render::Document& document, const std::optional<std::string>& format,
                    size_t most_markdown_bytes) {
  Print(format == "markdown" ? render::ToMarkdown(document, most_markdown_bytes)
                             : render::ToText(document, WantsColor()));
}

void Console::Report(const Diagnostics& diagnostics) {
  WriteAll(kStderr, diagnostics.ToString()).IgnoreError();
}

void Console::Tell(std::string_view lines) {
  const std::vector<std::string_view> each = absl::StrSplit(lines, '\n');
  WriteAll(kStderr, JoinMapped(each, "\n", Printable)).IgnoreError();
}

void Console::Say(std::string_view message) const {
  WriteAll(kStderr, absl::StrCat(program_, ": ", Printable(message), "\n")).IgnoreError();
}

bool WantsColor() {
  return IsTerminal(kStdout) && !Environment("NO_COLOR") && Environment("TERM") != "dumb";
}

}  // namespace muster::cli
