// The main function of muster-cost.

#include "lib/cli/command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeCostCommand(), argc, argv);
}
