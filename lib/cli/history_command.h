#ifndef MUSTER_LIB_CLI_HISTORY_COMMAND_H_
#define MUSTER_LIB_CLI_HISTORY_COMMAND_H_

#include <memory>

#include "lib/cli/command.h"

namespace muster::cli {

std::unique_ptr<Command> MakeHistoryCommand();

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_HISTORY_COMMAND_H_
