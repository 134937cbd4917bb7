#include "lib/cli/command.h"
#include "lib/cli/validate_command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeValidateCommand(), argc, argv);
}
