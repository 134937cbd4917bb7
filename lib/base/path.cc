#include "lib/base/path.h"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"

namespace muster {

namespace fs = std::filesystem;

std::string ResolveBeside(const std::string& file, const std::string& relative) {
  return (fs::path(file).parent_path() / relative).lexically_normal();
}

std::string JoinPath(std::string_view folder, std::string_view name) {
  return absl::StrCat(folder, folder.empty() || name.empty() ? "" : "/", name);
}

std::string BaseName(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool LeadsOut(std::string_view path) {
  return path == ".." || path.starts_with("../") || path.starts_with('/');
}

std::optional<std::string> PathWithin(const std::string& folder, const std::string& path) {
  const std::string way = fs::path(path).lexically_relative(folder);
  if (LeadsOut(way)) return std::nullopt;
  return way == "." ? "" : way;
}

}  // namespace muster
