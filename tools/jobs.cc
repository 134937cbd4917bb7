#include "lib/cli/command.h"
#include "lib/cli/jobs_command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeJobsCommand(), argc, argv);
}
