// The command line of `muster lsp`.

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/host/process.h"
#include "lib/lsp/server.h"

namespace muster::cli {
namespace {

class LspCommand final : public Command {
 public:
  std::string name() const override { return "lsp"; }
  std::string summary() const override {
    return "Serves findings, fixes and job counts to an editor, with the Language Server Protocol.";
  }

  void Declare(Flags& flags) override {
    flags.Switch("--stdio", stdio_, "Talk on stdin and stdout, which is the only way");
    flags.Examples({"muster-lsp"});
  }

  absl::StatusOr<Outcome> Run(Console& /*console*/) override {
    return lsp::Serve({kStdin, kStdout}) ? Outcome::kFine : Outcome::kProblems;
  }

 private:
  bool stdio_ = false;  // Many editors pass it.
};

}  // namespace

std::unique_ptr<Command> MakeLspCommand() { return std::make_unique<LspCommand>(); }

}  // namespace muster::cli
