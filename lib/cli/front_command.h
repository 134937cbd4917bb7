#ifndef MUSTER_LIB_CLI_FRONT_COMMAND_H_
#define MUSTER_LIB_CLI_FRONT_COMMAND_H_

namespace muster::cli {

// `muster`, which starts the tool that its first argument names. Returns the exit code.
int FrontMain(int argc, const char* const* argv);

}  // namespace muster::cli

#endif  // MUSTER_LIB_CLI_FRONT_COMMAND_H_
