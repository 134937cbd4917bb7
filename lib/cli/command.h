// What all commands share. A command parses flags, calls lib/api and prints the result.

#ifndef MUSTER_LIB_CLI_COMMAND_H_
#define MUSTER_LIB_CLI_COMMAND_H_

#include <atomic>
#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/api/inputs.h"
#include "lib/base/diagnostics.h"
#include "lib/cli/flags.h"
#include "lib/host/snapshot.h"
#include "lib/render/document.h"
#include "lib/render/markdown.h"

namespace muster::cli {

// Writes results to stdout and everything else to stderr.
class Console final : public api::Log {
 public:
  explicit Console(std::string program) : program_(std::move(program)) {}
  ~Console() override { EndProgress(); }

  // If the write fails, `status` returns the error.
  void Print(std::string_view result);

  // Prints Markdown if that is the format, and plain text otherwise.
  void Print(const render::Document& document, const std::optional<std::string>& format,
             size_t most_markdown_bytes = render::kStepSummaryBytes);

  void Report(const Diagnostics& diagnostics) override;

  // Writes one line to stderr, after the program's name.
  void Say(std::string_view message) override;

  // Writes lines to stderr, without the program's name.
  void Tell(std::string_view lines);

  // Shows that a step has started, until the next output. Any thread may call it.
  void ShowProgress(std::string_view step);

  const absl::Status& status() const { return status_; }

 private:
  void EndProgress();
  void Warn(std::string_view text);

  std::string program_;
  absl::Status status_;
  std::atomic<int> started_ = 0;
};

// Whether stdout is a terminal, and the user has not turned colour off.
bool WantsColor();

// The exit codes.
enum class Outcome {
  kFine = 0,
  kProblems = 1,  // The input has problems.
  kFailed = 2,    // The tool could not do its job.
};

// One of Muster's tools.
class Command {
 public:
  virtual ~Command() = default;

  virtual std::string name() const = 0;
  virtual std::string summary() const = 0;
  virtual void Declare(Flags& flags) = 0;

  // If this returns an error, Main prints it and exits with kFailed.
  virtual absl::StatusOr<Outcome> Run(Console& console) = 0;
};

// Keeps a large result alive until the process ends. Destroying it would take a fifth of the time
// that building it took.
template <typename Result>
Result& KeepUntilExit(Result result) {
  static auto* const kKept = new std::deque<Result>();
  return kKept->emplace_back(std::move(result));
}

// Parses the command line, runs the command and returns the exit code.
int Main(Command& command, int argc, const char* const* argv);

// The commands that can run steps are declared in project_flags.h.
std::unique_ptr<Command> MakeHistoryCommand();
std::unique_ptr<Command> MakeLspCommand();
std::unique_ptr<Command> MakeShardCommand();
std::unique_ptr<Command> MakeValidateCommand();

// The flags --repo, --rev and --catalog.
struct SnapshotFlags {
  void Declare(Flags& flags, bool with_revision = true);

  absl::StatusOr<Snapshot> Open() const;

  std::optional<std::string> repo;
  std::optional<std::string> rev;
  std::optional<std::string> catalog;
};

void DeclareHistory(Flags& flags, api::HistoryOptions& options);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_COMMAND_H_
