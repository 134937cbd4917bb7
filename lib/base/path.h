#ifndef MUSTER_LIB_BASE_PATH_H_
#define MUSTER_LIB_BASE_PATH_H_

#include <optional>
#include <string>
#include <string_view>

namespace muster {

// Where `relative` leads from the folder that holds `file`.
std::string ResolveBeside(const std::string& file, const std::string& relative);

// Either part may be empty.
std::string JoinPath(std::string_view folder, std::string_view name);

std::string BaseName(const std::string& path);

// Whether a normal path starts elsewhere than below the folder that it is relative to.
bool LeadsOut(std::string_view path);

// The way from `folder` down to `path`, if there is one. Both are absolute and normal.
std::optional<std::string> PathWithin(const std::string& folder, const std::string& path);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_PATH_H_
