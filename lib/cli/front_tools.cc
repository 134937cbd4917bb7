#include "lib/cli/front_tools.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/host/subprocess.h"

namespace muster::cli {

std::string ProgramOf(std::string_view tool) {
  const std::string installed = ResolveBeside(OwnProgram(), absl::StrCat("muster-", tool));
  // Bazel's outputs have no prefix.
  const std::string built = ResolveBeside(OwnProgram(), std::string(tool));
  return !Exists(installed) && Exists(built) ? built : installed;
}

absl::StatusOr<std::string> OutputOf(std::string_view tool, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), ProgramOf(tool));
  ASSIGN_OR_RETURN(Subprocess::Result result, Subprocess::Run(std::move(arguments)));
  if (result.exit_code <= 1) return std::move(result.out);
  return absl::InternalError(
      absl::StripAsciiWhitespace(result.err.substr(0, result.err.find('\n'))));
}

}  // namespace muster::cli
