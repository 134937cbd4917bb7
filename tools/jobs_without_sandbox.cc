#include "lib/cli/command.h"
#include "lib/cli/project_flags.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeJobsCommand(/*sandbox=*/nullptr), argc, argv);
}
