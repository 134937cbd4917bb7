#include "lib/cli/command.h"
#include "lib/cli/gather_command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeGatherCommand(), argc, argv);
}
