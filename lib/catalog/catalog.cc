#include "lib/catalog/catalog.h"

#include <utility>

namespace muster::catalog {
namespace {

using Positions = absl::flat_hash_map<std::string, size_t>;

template <typename Item>
const Item* Find(const std::vector<Item>& items, const Positions& positions,
                 std::string_view name) {
  const auto found = positions.find(name);
  return found == positions.end() ? nullptr : &items[found->second];
}

template <typename Item>
void AddTo(std::vector<Item>& items, Positions& positions, Item item) {
  positions.try_emplace(item.name, items.size());
  items.push_back(std::move(item));
}

}  // namespace

std::optional<int> Axis::IndexOf(std::string_view value) const {
  const auto found = positions.find(value);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

bool Matrix::HasAxis(std::string_view axis) const {
  return Contains(axes, axis) || (axis == kBackend && Contains(axes, kFlow));
}

const Axis* Catalog::FindAxis(std::string_view name) const {
  return Find(axes, axis_positions, name);
}

void Catalog::Add(Axis axis) { AddTo(axes, axis_positions, std::move(axis)); }

const Runner* Catalog::FindRunner(std::string_view name) const {
  return Find(runners, runner_positions, name);
}

void Catalog::Add(Runner runner) { AddTo(runners, runner_positions, std::move(runner)); }

const Matrix* Catalog::FindMatrix(std::string_view name) const {
  return Find(matrices, matrix_positions, name);
}

void Catalog::Add(Matrix matrix) { AddTo(matrices, matrix_positions, std::move(matrix)); }

}  // namespace muster::catalog
