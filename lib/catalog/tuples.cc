#include "lib/catalog/tuples.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "lib/base/containers.h"
#include "lib/catalog/covering.h"

namespace muster::catalog {
namespace {

constexpr int64_t kMaxTuples = 1'000'000;
constexpr size_t kMaxRowsTimesGroups = 200'000'000;
constexpr size_t kMostHolders = 32;

}  // namespace

std::optional<Tuples> Tuples::In(const Population& population, int strength) {
  Tuples tuples(population);
  tuples.sizes_.resize(population.width);
  for (size_t i = 0; i < population.cells.size(); ++i) {
    int& size = tuples.sizes_[i % population.width];
    size = std::max(size, population.cells[i] + 1);
  }
  if (std::vector<int> axes; !tuples.AddGroups(axes, strength)) return std::nullopt;

  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): it must never differ.
  std::vector<size_t> seen(tuples.size());
  for (int row = 0; std::cmp_less(row, population.size()); ++row) {
    tuples.rows_[tuples.CodeOf(population.Row(row))] = row;
    // Each row that holds a combination has the same chance to be among those kept for it.
    for (const int tuple : tuples.Of(row)) {
      std::vector<int>& holders = tuples.holders_[tuple];
      if (++seen[tuple] <= kMostHolders) {
        holders.push_back(row);
      } else if (const size_t place = random() % seen[tuple]; place < kMostHolders) {
        holders[place] = row;
      }
    }
  }
  return tuples;
}

bool Tuples::AddGroups(std::vector<int>& axes, int strength) {
  if (std::ssize(axes) == strength) {
    int64_t count = 1;
    for (const int axis : axes) count = std::min(count * sizes_[axis], kMaxTuples + 1);
    if (size() + count > kMaxTuples || groups_.size() * population_->size() > kMaxRowsTimesGroups)
      return false;
    groups_.push_back({axes, size(), static_cast<int>(count)});
    holders_.resize(size() + count);
    return true;
  }
  for (int axis = axes.empty() ? 0 : axes.back() + 1; axis < std::ssize(sizes_); ++axis) {
    axes.push_back(axis);
    if (!AddGroups(axes, strength)) return false;
    axes.pop_back();
  }
  return true;
}

int64_t Tuples::CodeOf(std::span<const int> row) const {
  int64_t code = 0;
  for (size_t axis = 0; axis < row.size(); ++axis) code = code * sizes_[axis] + row[axis];
  return code;
}

std::vector<int> Tuples::Of(size_t row) const {
  const std::span<const int> values = population_->Row(row);
  return Mapped(groups_, [&](const Group& group) {
    int code = 0;
    for (const int axis : group.axes) code = code * sizes_[axis] + values[axis];
    return group.first + code;
  });
}

std::optional<int> Tuples::Edited(int row, int tuple) const {
  const Group& group = *std::prev(std::ranges::upper_bound(groups_, tuple, {}, &Group::first));
  const std::span<const int> old_values = population_->Row(row);
  std::vector<int> values(old_values.begin(), old_values.end());
  for (const int axis : group.axes) values[axis] = population_->Row(holders_[tuple].front())[axis];
  const auto found = rows_.find(CodeOf(values));
  return found == rows_.end() ? std::nullopt : std::optional(found->second);
}

size_t Tuples::MostInOneGroup() const {
  return std::ranges::max(Mapped(groups_, [&](const Group& group) {
    return std::ranges::count_if(std::span(holders_).subspan(group.first, group.size),
                                 [](const std::vector<int>& rows) { return !rows.empty(); });
  }));
}

}  // namespace muster::catalog
