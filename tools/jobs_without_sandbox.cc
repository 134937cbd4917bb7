// The main function of a muster-jobs that is built without the sandbox, and so cannot run steps.

#include "lib/cli/command.h"
#include "lib/cli/project_flags.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeJobsCommand(/*sandbox=*/nullptr), argc, argv);
}
