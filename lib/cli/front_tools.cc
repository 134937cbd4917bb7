#include "lib/cli/front_tools.h"

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/status_macros.h"
#include "lib/base/subprocess.h"

namespace muster::cli {

std::string ProgramOf(std::string_view tool) {
  std::error_code ignored;
  const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  const std::filesystem::path installed = folder / absl::StrCat("muster-", tool);
  // Bazel's outputs have no prefix.
  return !std::filesystem::exists(installed, ignored) &&
                 std::filesystem::exists(folder / tool, ignored)
             ? folder / tool
             : installed;
}

absl::StatusOr<std::string> OutputOf(std::string_view tool, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), ProgramOf(tool));
  ASSIGN_OR_RETURN(Subprocess::Result result, Subprocess::Run(std::move(arguments)));
  if (result.exit_code <= 1) return std::move(result.out);
  return absl::InternalError(
      absl::StripAsciiWhitespace(result.err.substr(0, result.err.find('\n'))));
}

}  // namespace muster::cli
