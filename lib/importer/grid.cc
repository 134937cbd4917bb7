#include "lib/importer/grid.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/base/containers.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"

namespace muster::importer {
namespace {

using expr::Value;
using Keys = std::vector<std::string>;

bool Holds(const Grid::Box& box, const Grid::Point& point) {
  return std::ranges::equal(box, point, [](const std::set<size_t>& side, size_t at) {
    return side.empty() || side.contains(at);
  });
}

std::vector<Grid::Box> BoxesAround(std::span<const Grid::Point> wanted,
                                   std::span<const Grid::Point> unwanted) {
  std::vector<Grid::Box> boxes;
  for (const Grid::Point& start : wanted) {
    if (std::ranges::any_of(boxes, [&](const Grid::Box& it) { return Holds(it, start); })) continue;
    Grid::Box& box = boxes.emplace_back(Mapped(start, [](size_t at) { return std::set{at}; }));
    const auto widen = [&](const auto& change) {
      Grid::Box wider = box;
      for (size_t axis = 0; axis < box.size(); ++axis) change(axis, wider[axis]);
      if (std::ranges::none_of(unwanted, [&](const Grid::Point& it) { return Holds(wider, it); }))
        box = std::move(wider);
    };
    for (size_t open = 0; open < box.size(); ++open)
      widen([&](size_t axis, std::set<size_t>& side) {
        if (axis == open) side.clear();
      });
    for (const Grid::Point& other : wanted)
      widen([&](size_t axis, std::set<size_t>& side) {
        if (!side.empty()) side.insert(other[axis]);
      });
  }
  return boxes;
}

// Numbers the values of the keys as they appear from row `written` on, and then in the rows before.
Grid Place(std::span<const Value> rows, const Keys& keys, size_t written = 0) {
  Grid grid{keys, std::vector<std::vector<Value>>(keys.size()),
            std::vector<Grid::Point>(rows.size()), written};
  for (size_t axis = 0; axis < keys.size(); ++axis) {
    std::map<std::string, size_t> positions;
    for (size_t i = written; i < written + rows.size(); ++i) {
      const Value& value = *rows[i % rows.size()].Find(keys[axis]);
      const auto [entry, is_new] = positions.try_emplace(expr::Canonical(value), positions.size());
      if (is_new) grid.values[axis].push_back(value);
      grid.points[i % rows.size()].push_back(entry->second);
    }
  }
  return grid;
}

bool TellApart(std::span<const Value> rows, const Keys& keys) {
  const Grid grid = Place(rows, keys);
  return !keys.empty() && std::set(grid.points.begin(), grid.points.end()).size() == rows.size();
}

double Combinations(const Grid& grid) {
  double product = 1;
  for (const std::vector<Value>& values : grid.values)
    product *= static_cast<double>(values.size());
  return product;
}

// Leaves out each of the keys that follows from the others, trying them in their order.
Keys Fewest(std::span<const Value> rows, Keys keys) {
  for (const std::string& key : Keys(keys)) {
    Keys others = keys;
    std::erase(others, key);
    if (TellApart(rows, others)) keys = std::move(others);
  }
  return keys;
}

}  // namespace

std::optional<Grid> Grid::Of(std::span<const Value> rows) {
  constexpr double kMostCombinationsForEachRow = 4;
  Keys keys = NamesOf(rows.front().object().members);
  for (const Value& row : rows)
    std::erase_if(keys, [&](const std::string& key) { return row.Find(key) == nullptr; });
  if (!TellApart(rows, keys)) return std::nullopt;
  // Settings usually come last in a row, but a name that is made of the axes may come first.
  const auto count = static_cast<double>(rows.size());
  const Keys late = Fewest(rows, keys);
  const Keys early = Fewest(rows, Keys(keys.rbegin(), keys.rend()));
  const Keys& axes =
      late.size() > early.size() && Combinations(Place(rows, late)) == count ? late : early;
  std::erase_if(keys, [&](const std::string& key) { return !Contains(axes, key); });
  std::ranges::stable_sort(keys, {}, [&](const std::string& key) {
    std::vector<Point> column = Place(rows, {key}).points;
    return std::ranges::unique(column).begin() - column.begin();
  });

  Grid grid = Place(rows, keys);
  if (Combinations(grid) > kMostCombinationsForEachRow * count) return std::nullopt;
  while (!std::ranges::is_sorted(std::span(grid.points).subspan(grid.written)))
    grid = Place(rows, keys, grid.written + 1);
  std::vector<Point> missing;
  for (size_t number = 0; number < static_cast<size_t>(Combinations(grid)); ++number) {
    Point point(keys.size());
    for (size_t axis = keys.size(), rest = number; axis-- > 0; rest /= grid.values[axis].size())
      point[axis] = rest % grid.values[axis].size();
    if (!Contains(grid.points, point)) missing.push_back(std::move(point));
  }
  grid.missing = BoxesAround(missing, std::span(grid.points).subspan(grid.written));
  return grid;
}

std::vector<Grid::Box> Grid::Cover(absl::FunctionRef<bool(size_t)> wanted) const {
  std::vector<Point> inside;
  std::vector<Point> outside;
  for (size_t i = 0; i < points.size(); ++i) (wanted(i) ? inside : outside).push_back(points[i]);
  return BoxesAround(inside, outside);
}

}  // namespace muster::importer
