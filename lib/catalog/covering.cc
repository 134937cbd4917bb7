#include "lib/catalog/covering.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "lib/base/containers.h"
#include "lib/catalog/tuples.h"

namespace muster::catalog {
namespace {

constexpr size_t kMaxCells = 32'000'000;
// In combinations looked at, for the whole search.
constexpr int64_t kWork = 20'000'000;

// A greedy cover, which then loses one row at a time while a local search can mend what that
// uncovers. A combination gains weight for as long as it is uncovered, which leads out of dead
// ends.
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
        Mend();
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

  // Of replacing one row by another. Either may be empty.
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
  void Mend() {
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
  std::vector<int> places_;  // In that list.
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
