// Operations on the text of paths. None of them reads the disk.

#ifndef MUSTER_LIB_BASE_PATH_H_
#define MUSTER_LIB_BASE_PATH_H_

#include <optional>
#include <string>
#include <string_view>

namespace muster {

// Resolves `relative` against the folder that holds `file`.
std::string ResolveBeside(const std::string& file, const std::string& relative);

// Either part may be empty.
std::string JoinPath(std::string_view folder, std::string_view name);

std::string BaseName(const std::string& path);

// Returns whether a normalized path is absolute or starts with "..".
bool LeadsOut(std::string_view path);

// Returns `path` relative to `folder`, if it lies within it. Both are absolute and normalized.
std::optional<std::string> PathWithin(const std::string& folder, const std::string& path);

}  // namespace muster

#endif  // MUSTER_LIB_BASE_PATH_H_
