#include "lib/cli/command.h"
#include "lib/cli/history_command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeHistoryCommand(), argc, argv);
}
