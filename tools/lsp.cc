// The main function of muster-lsp.

#include "lib/cli/command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeLspCommand(), argc, argv);
}
