#include "lib/sandbox/scratch.h"

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/path.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"

namespace muster::sandbox {
namespace {

// Removes the folder when its input ends. If Muster was killed, it first waits for steps to die.
constexpr const char* kJanitor = R"(
  exec >/dev/null 2>&1
  read -r last_word || sleep 0.2
  rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }
)";

}  // namespace

absl::StatusOr<Scratch> Scratch::Make() {
  std::error_code error;
  std::string root = std::filesystem::temp_directory_path(error) / "muster-XXXXXX";
  if (error || mkdtemp(root.data()) == nullptr)
    return absl::UnavailableError("cannot make a temporary folder; check TMPDIR");
  root = RealPath(root);
  auto janitor = Subprocess::Start({"/bin/sh", "-c", kJanitor, root}, {"PATH=/usr/bin:/bin"},
                                   Subprocess::Session::kOwn);
  if (janitor.ok()) return Scratch(std::move(root), *std::move(janitor));
  std::filesystem::remove(root, error);
  return janitor.status();
}

Scratch::~Scratch() {
  if (janitor_ != nullptr) janitor_->Write("done\n").IgnoreError();
}

std::string Scratch::Folder(std::string_view name) const {
  std::string path = JoinPath(root_, name);
  std::error_code ignored;
  std::filesystem::create_directories(path, ignored);
  return path;
}

}  // namespace muster::sandbox
