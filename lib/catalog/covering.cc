#include "lib/catalog/covering.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/containers.h"

namespace muster::catalog {
namespace {

// Numbers the tuples (combinations of `strength` values) in a population. A group is a choice of
// `strength` axes, and each row has exactly one tuple in each group.
class Tuples {
 public:
  // Returns nullopt if there are too many tuples.
  static std::optional<Tuples> In(const Population& population, int strength);

  int size() const { return static_cast<int>(holders_.size()); }
  // Returns the row's tuple in each group.
  std::vector<int> Of(size_t row) const;
  // Returns some of the rows that have the tuple, or none if no row has it.
  std::span<const int> RowsWith(int tuple) const { return holders_[tuple]; }
  // Returns the row that results from giving `row` the tuple's values, if that row exists.
  std::optional<int> Edited(int row, int tuple) const;
  // Returns a lower bound for the number of rows in a cover.
  size_t MostInOneGroup() const;

 private:
  struct Group {
    std::vector<int> axes;
    int first = 0;
    int size = 1;
  };

  explicit Tuples(const Population& population) : population_(&population) {}
  bool AddGroups(std::vector<int>& axes, int strength);
  int64_t CodeOf(std::span<const int> row) const;

  const Population* population_;
  std::vector<int> sizes_;  // By axis.
  std::vector<Group> groups_;
  std::vector<std::vector<int>> holders_;
  absl::flat_hash_map<int64_t, int> rows_;  // Keyed by CodeOf.
};

// These bound the memory for the tuples, and the time to find each tuple of each row.
constexpr int64_t kMaxTuples = 1'000'000;
constexpr size_t kMaxRowsTimesGroups = 200'000'000;
constexpr size_t kMostHolders = 32;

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

// A sample keeps every value of every row in memory, so their number is bounded.
constexpr size_t kMaxCells = 32'000'000;
// The whole search may look at this many tuples.
constexpr int64_t kWork = 20'000'000;

// Builds a greedy cover, then removes one row at a time for as long as a local search can cover the
// lost tuples again. A tuple gains weight while it is uncovered, which avoids dead ends.
class Search {
 public:
  Search(const Population& population, const Tuples& tuples)
      : population_(population),
        tuples_(tuples),
        counts_(tuples.size()),
        weights_(tuples.size(), 1),
        places_(tuples.size()) {
    for (int tuple = 0; tuple < tuples.size(); ++tuple) {
      if (!tuples.RowsWith(tuple).empty()) Uncover(tuple);
    }
    for (size_t row = 0; row < population.size(); ++row) {
      if (!population.pinned[row]) continue;
      for (const int tuple : tuples.Of(row)) Count(tuple, 1);
    }
  }

  std::vector<int> Run() {
    for (int tuple = 0; tuple < tuples_.size(); ++tuple) {
      if (counts_[tuple] == 0 && !tuples_.RowsWith(tuple).empty())
        Add(std::ranges::max(tuples_.RowsWith(tuple), {},
                             [&](int row) { return Gain({}, tuples_.Of(row)); }));
    }
    const size_t fewest = tuples_.MostInOneGroup();
    const auto pinned = static_cast<size_t>(std::ranges::count(population_.pinned, true));
    std::vector<int> best;
    for (work_ = 0; uncovered_.empty() || work_ < kWork; ++step_) {
      if (!uncovered_.empty()) {
        CoverOneMore();
        continue;
      }
      best = Mapped(members_, &Member::row);
      if (best.empty() || best.size() + pinned <= fewest || work_ >= kWork) break;
      Remove(std::ranges::max_element(members_, {},
                                      [&](const Member& it) { return Gain(it.tuples, {}); }) -
             members_.begin());
      if (members_.empty() && !uncovered_.empty()) break;
    }
    return best;
  }

 private:
  struct Member {
    int row = 0;
    std::vector<int> tuples;
    int64_t since = 0;
  };

  size_t Below(size_t bound) { return random_() % bound; }

  void Uncover(int tuple) {
    places_[tuple] = static_cast<int>(uncovered_.size());
    uncovered_.push_back(tuple);
  }

  void Count(int tuple, int change) {
    if (counts_[tuple] == 0) {
      places_[uncovered_.back()] = places_[tuple];
      uncovered_[places_[tuple]] = uncovered_.back();
      uncovered_.pop_back();
    }
    counts_[tuple] += change;
    if (counts_[tuple] == 0) Uncover(tuple);
  }

  void Add(int row) {
    for (const int tuple : members_.emplace_back(Member{row, tuples_.Of(row), step_}).tuples)
      Count(tuple, 1);
  }

  void Remove(ptrdiff_t member) {
    for (const int tuple : members_[member].tuples) Count(tuple, -1);
    members_.erase(members_.begin() + member);
  }

  // Returns the weight gained by replacing one row's tuples with another's. Either may be empty.
  int64_t Gain(std::span<const int> out, std::span<const int> in) {
    int64_t gain = 0;
    const size_t groups = std::max(out.size(), in.size());
    work_ += static_cast<int64_t>(groups);
    for (size_t i = 0; i < groups; ++i) {
      if (!in.empty() && counts_[in[i]] == 0) gain += weights_[in[i]];
      if (!out.empty() && counts_[out[i]] == 1 && (in.empty() || in[i] != out[i]))
        gain -= weights_[out[i]];
    }
    return gain;
  }

  // Covers one more combination, by the least harmful edit of a row.
  void CoverOneMore() {
    const int tuple = uncovered_[Below(uncovered_.size())];
    const std::span<const int> holders = tuples_.RowsWith(tuple);
    std::optional<std::tuple<int64_t, int64_t, ptrdiff_t, int>> best;
    for (ptrdiff_t i = 0; i < std::ssize(members_); ++i) {
      const Member& member = members_[i];
      // Editing the row that was edited last would go round in circles.
      if (i > 0 && i + 1 == std::ssize(members_)) continue;
      const std::optional<int> edited = tuples_.Edited(member.row, tuple);
      const int row = edited ? *edited : holders[Below(holders.size())];
      best = std::max(best, {{Gain(member.tuples, tuples_.Of(row)), -member.since, i, row}});
    }
    const auto [gain, age, member, row] = *best;
    Remove(member);
    Add(row);
    work_ += std::ssize(uncovered_);
    if (gain > 0) return;
    for (const int left : uncovered_) ++weights_[left];
  }

  const Population& population_;
  const Tuples& tuples_;
  std::vector<Member> members_;  // Those that are not pinned.
  std::vector<int> counts_;
  std::vector<int64_t> weights_;
  std::vector<int> uncovered_;
  std::vector<int> places_;  // Each tuple's index in `uncovered_`.
  int64_t work_ = 0;
  int64_t step_ = 0;
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): it must never differ.
};

}  // namespace

void Population::Add(std::span<const int> row, bool is_pinned) {
  overflowed |= cells.size() + row.size() > kMaxCells;
  if (overflowed) return;
  width = row.size();
  Append(cells, row);
  pinned.push_back(is_pinned);
}

absl::StatusOr<std::vector<bool>> Cover(const Population& population, int strength) {
  if (!population.overflowed && std::cmp_greater_equal(strength, population.width))
    return std::vector(population.size(), true);
  const std::optional<Tuples> tuples =
      population.overflowed ? std::nullopt : Tuples::In(population, strength);
  if (!tuples) {
    return absl::OutOfRangeError(
        "this sample has more rows or combinations than the limit; lower its `strength`, or filter "
        "first");
  }
  std::vector<bool> stays = population.pinned;
  for (const int row : Search(population, *tuples).Run()) stays[row] = true;
  return stays;
}

}  // namespace muster::catalog
