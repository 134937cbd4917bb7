// The main function of muster-shard.

#include "lib/cli/command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeShardCommand(), argc, argv);
}
