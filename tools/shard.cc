#include "lib/cli/command.h"
#include "lib/cli/shard_command.h"

int main(int argc, char** argv) {
  return muster::cli::Main(*muster::cli::MakeShardCommand(), argc, argv);
}
