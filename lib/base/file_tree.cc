#include "lib/base/file_tree.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "absl/status/status.h"
#include "lib/base/file_io.h"

namespace muster {

namespace fs = std::filesystem;

absl::StatusOr<std::string> DirectoryTree::Read(const std::string& path) const {
  return ReadFile(fs::path(root_) / path);
}

absl::StatusOr<std::vector<std::string>> DirectoryTree::List(const std::string& folder) const {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(fs::path(root_) / folder, error), end; !error && entry != end;
       entry.increment(error)) {
    // A broken link stays, so that reading it reports the problem.
    std::error_code broken;
    if (entry->is_regular_file(broken) || broken) names.push_back(entry->path().filename());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    return absl::UnavailableError(error.message());
  }
  std::ranges::sort(names);
  return names;
}

std::string DirectoryTree::Identity(const std::string& path) const {
  std::error_code error;
  const fs::path canonical = fs::canonical(fs::path(root_) / path, error);
  return error ? path : canonical.string();
}

absl::StatusOr<std::string> MemoryTree::Read(const std::string& path) const {
  const auto found = files_.find(path);
  if (found == files_.end()) return absl::NotFoundError("No such file or directory");
  if (found->second.size() > kMaxSourceBytes) return FileTooLarge();
  return found->second;
}

absl::StatusOr<std::vector<std::string>> MemoryTree::List(const std::string& folder) const {
  std::vector<std::string> names;
  for (const auto& [path, text] : files_) {
    if (fs::path(path).parent_path() == folder) names.push_back(BaseName(path));
  }
  return names;
}

std::string ResolveBeside(const std::string& file, const std::string& relative) {
  return (fs::path(file).parent_path() / relative).lexically_normal();
}

std::string BaseName(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace muster
