#include "lib/cli/command.h"

#include <cstddef>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/api/inputs.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/cli/flags.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/render/document.h"
#include "lib/render/markdown.h"

namespace muster::cli {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

absl::StatusOr<Outcome> ParseAndRun(Command& command, std::span<const char* const> arguments,
                                    Console& console) {
  RETURN_IF_ERROR(PrepareProcess());
  Flags flags("muster-" + command.name(), command.summary());
  command.Declare(flags);
  ASSIGN_OR_RETURN(const std::optional<std::string> help, flags.Parse(arguments));
  if (!help) return command.Run(console);
  console.Print(*help);
  return Outcome::kFine;
}

}  // namespace

void Console::Print(std::string_view result) {
  EndProgress();
  if (status_.ok()) status_ = WriteAll(kStdout, result);
}

void Console::Print(const render::Document& document, const std::optional<std::string>& format,
                    size_t most_markdown_bytes) {
  Print(format == "markdown" ? render::ToMarkdown(document, most_markdown_bytes)
                             : render::ToText(document, WantsColor()));
}

void Console::Report(const Diagnostics& diagnostics) { Warn(diagnostics.ToString()); }

void Console::Tell(std::string_view lines) {
  const std::vector<std::string_view> each = absl::StrSplit(lines, '\n');
  Warn(JoinMapped(each, "\n", Printable));
}

void Console::Say(std::string_view message) {
  Warn(absl::StrCat(program_, ": ", Printable(message), "\n"));
}

bool WantsColor() {
  return IsTerminal(kStdout) && !Environment("NO_COLOR") && Environment("TERM") != "dumb";
}

void Console::ShowProgress(std::string_view step) {
  constexpr int kWidth = 64;
  WriteAll(kStderr, absl::StrCat(kClearLine, "[", ++started_, "] running ",
                                 Ellipsize(Printable(step), kWidth)))
      .IgnoreError();
}

void Console::EndProgress() {
  if (started_.exchange(0) > 0) WriteAll(kStderr, kClearLine).IgnoreError();
}

void Console::Warn(std::string_view text) {
  EndProgress();
  WriteAll(kStderr, text).IgnoreError();
}

int Main(Command& command, int argc, const char* const* argv) {
  Console console("muster-" + command.name());
  absl::StatusOr<Outcome> outcome;
  try {
    outcome = ParseAndRun(command, {argv, static_cast<size_t>(argc)}, console);
  } catch (const std::bad_alloc&) {
    outcome = absl::ResourceExhaustedError("out of memory");
  }
  if (!outcome.ok()) console.Say(absl::StrCat("error: ", outcome.status().message()));
  if (!console.status().ok()) {
    console.Say(absl::StrCat("error: cannot write to stdout: ", console.status().message()));
    return static_cast<int>(Outcome::kFailed);
  }
  return static_cast<int>(outcome.value_or(Outcome::kFailed));
}

void SnapshotFlags::Declare(Flags& flags, bool with_revision) {
  flags.Heading("Input");
  flags.Input("--repo", "DIR", repo,
              "A checkout, bare repository or plain folder; default: the enclosing checkout");
  if (with_revision)
    flags.Input("--rev", "REV", rev, "Read this git revision, not the working tree");
  flags.Input("--catalog", "FILE", catalog,
              absl::StrCat("The catalog; default: the repository's ", kCatalogPath));
}

absl::StatusOr<Snapshot> SnapshotFlags::Open() const {
  ASSIGN_OR_RETURN(Snapshot snapshot, OpenSnapshot(repo, rev));
  snapshot.catalog = catalog;
  return snapshot;
}

void DeclareHistory(Flags& flags, api::HistoryOptions& options) {
  flags.Heading("History");
  flags.List("--history", "FILE", options.paths,
             "A history file, an export or a folder of them; - is stdin");
  flags.Date("--since", options.since, "The first day to include, in UTC");
  flags.Date("--until", options.until, "The first day to leave out");
  flags.Switch("--public", options.is_public,
               "The repository is public, so standard runners are free");
}

}  // namespace muster::cli
