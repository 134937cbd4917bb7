#include "lib/base/path_index.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

namespace muster {
namespace {

bool EndsBefore(std::string_view a, std::string_view b) {
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
}

}  // namespace

PathIndex::PathIndex(std::vector<std::string> paths)
    : paths_(std::move(paths)), by_end_(paths_.size()) {
  std::ranges::sort(paths_);
  std::iota(by_end_.begin(), by_end_.end(), 0);
  std::ranges::sort(by_end_, EndsBefore, [&](size_t i) -> std::string_view { return paths_[i]; });
}

bool PathIndex::AnyOf(std::string_view start, std::string_view end,
                      absl::FunctionRef<bool(const std::string&)> test) const {
  const auto starting = std::ranges::equal_range(
      paths_, start, {}, [&](std::string_view path) { return path.substr(0, start.size()); });
  const auto ending = std::ranges::equal_range(by_end_, end, EndsBefore, [&](size_t i) {
    const std::string_view path = paths_[i];
    return path.substr(path.size() - std::min(path.size(), end.size()));
  });
  if (starting.size() <= ending.size()) return std::ranges::any_of(starting, test);
  return std::ranges::any_of(ending, [&](size_t i) { return test(paths_[i]); });
}

}  // namespace muster
