// These tools share most of their code, so the release holds it once, under each of their names.

#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include "lib/cli/command.h"
#include "lib/cli/diff_command.h"
#include "lib/cli/gather_command.h"
#include "lib/cli/jobs_command.h"
#include "lib/cli/validate_command.h"

int main(int argc, char** argv) {
  namespace cli = muster::cli;
  std::error_code ignored;
  const std::string path = std::filesystem::read_symlink("/proc/self/exe", ignored);
  for (const auto make : {cli::MakeDiffCommand, cli::MakeGatherCommand, cli::MakeJobsCommand,
                          cli::MakeValidateCommand}) {
    const std::unique_ptr<cli::Command> command = make();
    if (path.ends_with(command->name())) return cli::Main(*command, argc, argv);
  }
  cli::Console("muster").Say("error: this file's name must end in diff, gather, jobs or validate");
  return static_cast<int>(cli::Outcome::kFailed);
}
