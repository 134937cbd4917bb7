#include "lib/catalog/catalog.h"

namespace muster::catalog {

std::optional<int> Axis::IndexOf(std::string_view value) const {
  const auto found = positions.find(value);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

bool Matrix::HasAxis(std::string_view axis) const {
  return Contains(axes, axis) || (axis == kBackend && Contains(axes, kFlow));
}

}  // namespace muster::catalog
