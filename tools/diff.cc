#include "lib/cli/command.h"
#include "lib/cli/diff_command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeDiffCommand(), argc, argv);
}
