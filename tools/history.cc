// The main function of muster-history.

#include "lib/cli/command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeHistoryCommand(), argc, argv);
}
