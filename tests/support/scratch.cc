#include "tests/support/scratch.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/host/process.h"

namespace muster::testing {

namespace fs = std::filesystem;

Scratch::Scratch()
    : Scratch(std::getenv("TEST_TMPDIR") != nullptr ? std::getenv("TEST_TMPDIR")
                                                    : fs::temp_directory_path().string()) {}

Scratch::Scratch(const std::string& parent) : root_(fs::path(parent) / "muster-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot make " + root_);
  root_ = fs::canonical(root_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Scratch::Path(std::string_view name) const { return fs::path(root_) / name; }

std::string Scratch::Write(std::string_view name, std::string_view bytes) const {
  std::string path = Path(name);
  fs::create_directories(fs::path(path).parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::string Scratch::Shell(const std::string& command,
                           const std::vector<std::string>& variables) const {
  std::vector<std::string> arguments = {
      "env",
      "-i",
      "-C",
      root_,
      "PATH=/usr/local/bin:/usr/bin:/bin",
      "HOME=" + root_,
      "GIT_CONFIG_NOSYSTEM=1",
      "GIT_CEILING_DIRECTORIES=" + fs::path(root_).parent_path().string()};
  for (const std::string_view role : {"AUTHOR", "COMMITTER"}) {
    for (const std::string_view setting :
         {"NAME=test", "EMAIL=test@example.com", "DATE=2026-01-01T00:00:00Z"}) {
      arguments.push_back(absl::StrCat("GIT_", role, "_", setting));
    }
  }
  // In a coverage run, the tools would otherwise leave their profiles among the test's files.
  if (const char* profile = std::getenv("LLVM_PROFILE_FILE"))
    arguments.push_back(absl::StrCat("LLVM_PROFILE_FILE=", profile));
  Append(arguments, variables);
  Append(arguments,
         std::vector<std::string>{"bash", "-o", "pipefail", "-c", "exec 2>&1\n" + command});
  const Subprocess::Result result = Subprocess::Run(arguments).value();
  std::string output = absl::StrReplaceAll(result.out, {{root_, "$PWD"}});
  if (!output.empty() && !output.ends_with('\n')) output += "[no line break]\n";
  if (result.exit_code != 0) absl::StrAppend(&output, "[exit ", result.exit_code, "]\n");
  return output;
}

}  // namespace muster::testing
