// The main function of `muster`. It contains the tools that share most of their code, and the
// release links it under each of their names.

#include <array>

#include "lib/cli/command.h"
#include "lib/cli/front_command.h"
#include "lib/cli/project_flags.h"
#include "lib/sandbox/sandbox.h"

int main(int argc, char** argv) {
  namespace cli = muster::cli;
  using muster::sandbox::Sandbox;
  const std::array own = {
      cli::MakeCostCommand(Sandbox::Make), cli::MakeDiffCommand(Sandbox::Make),
      cli::MakeEditCommand(Sandbox::Make), cli::MakeGatherCommand(Sandbox::Make),
      cli::MakeJobsCommand(Sandbox::Make), cli::MakeLspCommand(),
      cli::MakeValidateCommand()};
  return cli::FrontMain(own, argc, argv);
}
