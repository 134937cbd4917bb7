#include "lib/diff/values.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/diff/matcher.h"
#include "lib/diff/pairing.h"
#include "lib/plan/job.h"

namespace muster::diff {
namespace {

using plan::Job;
using Cell = plan::Coordinates::value_type;
using Cells = absl::flat_hash_set<Cell>;

class Explainer {
 public:
  explicit Explainer(const Rows& all) : all_(all) {
    for (const auto& [jobs, present] :
         {std::pair(&all.before, &before_), std::pair(&all.after, &after_)}) {
      for (const Job* job : *jobs) {
        const plan::Coordinates& cells = cells_[job] = CellsOf(*job);
        present->insert(cells.begin(), cells.end());
        for (const auto& [axis, value] : cells) AppendUnique(axes_, axis);
      }
    }
  }

  // Returns the edit that explains the most rows, or nothing if their names say more.
  std::optional<EditedRows> Best(const Rows& unpaired) const {
    std::optional<EditedRows> best;
    std::pair<size_t, size_t> most(1, SIZE_MAX);
    for (const std::string& axis : axes_) {
      EditedRows tried = Try(axis, unpaired);
      const std::pair score(tried.rows.before.size() + tried.rows.after.size(),
                            tried.swapped.size());
      // One row is better told by its name, unless the value is all that it has.
      if (score <= most && (best || score.first != 1 || axes_.size() > 1)) continue;
      most = score;
      best = std::move(tried);
    }
    if (best) best->edit.with = SharedValues(*best);
    return best;
  }

  // A row that one value explains may also have another that goes or comes, and none is to be
  // missed.
  void AddOtherAxes(const Rows& unpaired, std::vector<EditedRows>& edits) const {
    const Job& job = *all_.after[0];
    for (const std::string& axis : axes_) {
      const auto has_axis = [&](const plan::Level& it) {
        return std::ranges::any_of(
            it.axes, [&](const std::string& name) { return EqualsFolded(name, axis); });
      };
      if (edits.empty() || std::ranges::none_of(job.levels, has_axis) ||
          Contains(edits, axis, [](const EditedRows& it) { return it.edit.axis; }))
        continue;
      EditedRows other = Try(axis, unpaired, /*pairs=*/false);
      if (!other.edit.lost.empty() || !other.edit.gained.empty()) edits.push_back(std::move(other));
    }
  }

 private:
  const std::string* ValueOf(const Job* job, const std::string& axis) const {
    const plan::Coordinates& cells = cells_.at(job);
    const auto found = std::ranges::find(cells, axis, &Cell::first);
    return found == cells.end() ? nullptr : &found->second;
  }

  bool IsKept(const Cell& cell) const { return before_.contains(cell) && after_.contains(cell); }

  // With `only_kept`, it leaves out the values that one side lacks, and the axis must have such a
  // value.
  std::string OtherValues(const Job* job, const std::string& axis, bool only_kept) const {
    const std::string* value = ValueOf(job, axis);
    if (value == nullptr || (only_kept && IsKept({axis, *value}))) return "";
    plan::Coordinates others = cells_.at(job);
    std::erase_if(others,
                  [&](const Cell& it) { return it.first == axis || (only_kept && !IsKept(it)); });
    if (only_kept && others.empty() && all_.before.size() > 1) return "";
    std::ranges::sort(others);
    return absl::StrCat("row\n", absl::StrJoin(others, "\n", absl::PairFormatter("=")));
  }

  // A row is explained if the other side lacks its value, or has a row that differs only in it.
  EditedRows Try(const std::string& axis, const Rows& unpaired, bool pairs = true) const {
    Matcher<const Job*> matcher(unpaired.before, unpaired.after);
    if (pairs) {
      matcher.PairBy([&](const Job* job) { return OtherValues(job, axis, /*only_kept=*/false); });
      // Two values of a row may be swapped at once.
      matcher.PairBy([&](const Job* job) { return OtherValues(job, axis, /*only_kept=*/true); },
                     Matcher<const Job*>::Ties::kLeftUnpaired);
    }
    EditedRows tried{.edit = {axis}, .swapped = matcher.Finish().pairs};
    const auto take = [&](size_t side, const Cells& other, Jobs& rows,
                          std::vector<std::string>& values) {
      for (size_t i = 0; i < matcher.items(side).size(); ++i) {
        const Job* job = matcher.items(side)[i];
        const std::string* value = ValueOf(job, axis);
        if (value == nullptr || (!matcher.IsPaired(side, i) && other.contains({axis, *value})))
          continue;
        rows.push_back(job);
        AppendUnique(values, *value);
      }
    };
    take(0, after_, tried.rows.before, tried.edit.lost);
    take(1, before_, tried.rows.after, tried.edit.gained);
    // If a value stays in some rows, it is swapped only where one row replaces each that goes.
    const auto [fewer, more] = std::minmax({tried.rows.before.size(), tried.rows.after.size()});
    const bool some_stay = std::ranges::any_of(
        tried.edit.lost, [&](const std::string& it) { return after_.contains({axis, it}); });
    tried.edit.is_swap =
        !tried.swapped.empty() && tried.swapped.size() == (some_stay ? more : fewer);
    return tried;
  }

  plan::Coordinates SharedValues(const EditedRows& found) const {
    const ValueEdit& edit = found.edit;
    const auto any_in = [&](std::span<const std::string> values, const Cells& cells) {
      return std::ranges::any_of(values,
                                 [&](const auto& it) { return cells.contains({edit.axis, it}); });
    };
    // A value that comes or goes altogether needs no qualifying.
    if (!any_in(edit.lost, after_) && !any_in(edit.gained, before_)) return {};
    const Jobs& rows = found.rows.before.empty() ? found.rows.after : found.rows.before;
    plan::Coordinates shared = cells_.at(rows[0]);
    std::erase_if(shared, [&](const Cell& cell) {
      const auto has = [&](const Job* job) { return Contains(cells_.at(job), cell); };
      return cell.first == edit.axis || !std::ranges::all_of(rows, has) ||
             std::ranges::all_of(all_.before, has);
    });
    return shared;
  }

  const Rows& all_;
  absl::flat_hash_map<const Job*, plan::Coordinates> cells_;
  std::vector<std::string> axes_;
  Cells before_;
  Cells after_;
};

}  // namespace

plan::Coordinates CellsOf(const plan::Job& job) {
  plan::Coordinates cells;
  for (const plan::Level& level : job.levels) {
    if (level.catalog_key) {
      Append(cells, level.catalog_key->axes);
    } else if (level.row.is_object()) {
      for (const auto& [key, value] : level.row.object().members) {
        if (level.axes.empty() || Contains(level.axes, key))
          Flatten(absl::AsciiStrToLower(key), value, cells);
      }
    }
  }
  return cells;
}

Jobs WithoutPartner(Jobs rows, const Jobs& others, const std::string& axis) {
  const auto rest = [&](const Job* job) {
    plan::Coordinates cells = CellsOf(*job);
    std::erase_if(cells, [&](const Cell& it) { return it.first == axis; });
    std::ranges::sort(cells);
    return std::tuple(job->workflow, job->JobIds(), cells);
  };
  const auto partners = Mapped(others, rest);
  const absl::flat_hash_set<decltype(rest(nullptr))> present(partners.begin(), partners.end());
  std::erase_if(rows, [&](const Job* job) { return present.contains(rest(job)); });
  return rows;
}

std::vector<EditedRows> ExplainByValues(const Rows& all, Rows& unpaired) {
  const Explainer explainer(all);
  Rows unswapped = unpaired;
  std::vector<EditedRows> edits;
  while (std::optional<EditedRows> best = explainer.Best(unpaired)) {
    absl::flat_hash_set<const Job*> explained(best->rows.before.begin(), best->rows.before.end());
    explained.insert(best->rows.after.begin(), best->rows.after.end());
    for (Jobs* jobs : {&unpaired.before, &unpaired.after})
      std::erase_if(*jobs, [&](const Job* job) { return explained.contains(job); });
    for (const auto& [was, is] : best->swapped) {
      std::erase(unswapped.before, was);
      std::erase(unswapped.after, is);
    }
    edits.push_back(*std::move(best));
  }
  explainer.AddOtherAxes(unswapped, edits);
  return edits;
}

}  // namespace muster::diff
