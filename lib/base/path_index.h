// A set of paths that can be searched by how they start or end, so that a pattern need not be tried
// on all of them.

#ifndef MUSTER_LIB_BASE_PATH_INDEX_H_
#define MUSTER_LIB_BASE_PATH_INDEX_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"

namespace muster {

class PathIndex {
 public:
  explicit PathIndex(std::vector<std::string> paths);

  // In git's order, which is by bytes.
  const std::vector<std::string>& paths() const { return paths_; }

  // Whether a path that has this start and this end passes the test. Others may be tested too.
  bool AnyOf(std::string_view start, std::string_view end,
             absl::FunctionRef<bool(const std::string&)> test) const;

 private:
  std::vector<std::string> paths_;
  std::vector<size_t> by_end_;  // Positions in `paths_`, sorted as if each path were reversed.
};

}  // namespace muster

#endif  // MUSTER_LIB_BASE_PATH_INDEX_H_
