// The main function of muster-validate.

#include "lib/cli/command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeValidateCommand(), argc, argv);
}
