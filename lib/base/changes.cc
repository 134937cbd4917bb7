#include "lib/base/changes.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/containers.h"

namespace muster {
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
