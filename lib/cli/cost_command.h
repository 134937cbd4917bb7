#ifndef MUSTER_LIB_CLI_COST_COMMAND_H_
#define MUSTER_LIB_CLI_COST_COMMAND_H_

#include <memory>

#include "lib/cli/command.h"

namespace muster::cli {

std::unique_ptr<Command> MakeCostCommand();

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_COST_COMMAND_H_
