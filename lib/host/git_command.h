#ifndef MUSTER_LIB_HOST_GIT_COMMAND_H_
#define MUSTER_LIB_HOST_GIT_COMMAND_H_

#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/host/subprocess.h"

namespace muster {

// The one place that starts git. No file or setting of a repository can make it start a program in
// turn: hooks, file monitors and transports are off, and so are filters wherever they apply.
class GitCommand {
 public:
  GitCommand(const std::string& root, bool bare);

  // The same, for commands that read the working tree and would pass its files through filters.
  absl::StatusOr<GitCommand> WithoutFilters() const;

  // The same, with git's own transports. Only for a repository that Muster made.
  GitCommand WithTransports() const;

  // What git printed, less the last line break. NotFound if its answer is no.
  absl::StatusOr<std::string> Output(std::span<const std::string> arguments) const;
  absl::StatusOr<std::string> Output(std::initializer_list<std::string> arguments) const {
    return Output(std::span(arguments));
  }

  absl::StatusOr<std::unique_ptr<Subprocess>> Start(std::span<const std::string> arguments) const;

 private:
  std::string root_;
  std::vector<std::string> options_;
  std::string protocols_;
};

}  // namespace muster

#endif  // MUSTER_LIB_HOST_GIT_COMMAND_H_
