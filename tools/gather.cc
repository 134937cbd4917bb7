// The main function of muster-gather.

#include "lib/cli/command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeGatherCommand(), argc, argv);
}
