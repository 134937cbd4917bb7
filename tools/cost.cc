// The main function of muster-cost.

#include "lib/cli/command.h"
#include "lib/cli/project_flags.h"
#include "lib/sandbox/sandbox.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeCostCommand(muster::sandbox::Sandbox::Make), argc,
                           argv);
}
