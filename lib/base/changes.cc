#include "lib/base/changes.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/base/containers.h"

namespace muster {
namespace {

bool EndsBefore(std::string_view a, std::string_view b) {
  return std::ranges::lexicographical_compare(std::views::reverse(a), std::views::reverse(b));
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

namespace {

bool HasAny(const ChangeKinds& kinds, ChangeKind kind) {
  return Contains(kinds, kind, &ChangeKinds::value_type::second);
}

}  // namespace

Changes::Changes(ChangeKinds kinds, bool may_hide_renames)
    : kinds_(std::move(kinds)),
      index_(Mapped(kinds_, &ChangeKinds::value_type::first)),
      may_hide_renames_(may_hide_renames && HasAny(kinds_, ChangeKind::kAdded) &&
                        HasAny(kinds_, ChangeKind::kDeleted)) {}

SharedChanges ModifiedFiles(std::span<const std::string> paths) {
  ChangeKinds kinds;
  for (const std::string& path : paths) kinds[path] = ChangeKind::kModified;
  return std::make_shared<Changes>(std::move(kinds));
}

std::vector<std::optional<ChangeKind>> KindsOfStatus(std::string_view status) {
  if (status.empty() || status.find_first_not_of("0123456789", 1) != std::string_view::npos)
    return {};
  switch (status.front()) {
    case 'A':
      return {ChangeKind::kAdded};
    case 'C':
      return {std::nullopt, ChangeKind::kAdded};
    case 'D':
      return {ChangeKind::kDeleted};
    case 'M':
      return {ChangeKind::kModified};
    case 'R':
      return {ChangeKind::kRenamedFrom, ChangeKind::kRenamedTo};
    case 'T':
      return {ChangeKind::kTypeChanged};
    default:
      return {};
  }
}

}  // namespace muster
