#include "lib/diff/pairing.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <string>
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
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"

namespace muster::diff {
namespace {

using plan::Job;

// Comparing more pairs of rows than this is slow, and only a rewritten matrix would need it.
constexpr size_t kMostComparisons = 1'000'000;

// A job as the search for a best match sees it.
struct Row {
  const Job* job = nullptr;
  size_t position = 0;
  bool paired = false;
  std::string firm;                          // The values that must be equal in a match.
  std::map<std::string, std::string> loose;  // Every other value that identifies it, by path.
};
using Rows = std::vector<Row>;

Row Analyse(const Job& job, size_t position, bool paired) {
  Row row{&job, position, paired};
  for (const plan::Level& level : job.levels) {
    std::set<std::string> firm;
    if (level.catalog_key) {
      firm = {level.row_key, absl::StrCat(std::max(level.catalog_key->shard, 1))};
    } else if (level.row.is_object()) {
      firm = {"row"};
      for (const auto& [key, value] : level.row.object().members) {
        const bool is_axis = Contains(level.axes, key);
        if (is_axis && value.is_scalar() && expr::Display(value) != job.TimeoutText()) {
          firm.insert(absl::StrCat(key, "=", expr::Canonical(value)));
        } else if (is_axis || level.axes.empty()) {
          plan::Coordinates cells;
          Flatten(absl::StrCat(level.job_id, ".", FoldCase(key)), value, cells);
          row.loose.insert(cells.begin(), cells.end());
        }
      }
    }
    absl::StrAppend(&row.firm, "/", absl::StrJoin(firm, ","));
  }
  return row;
}

bool Has(const Row& row, const std::pair<const std::string, std::string>& value) {
  const auto found = row.loose.find(value.first);
  return found != row.loose.end() && found->second == value.second;
}

// Returns the unpaired row that has the most values in common with `row`, or null for a tie.
Row* BestMatch(const Row& row, Rows& others) {
  Row* best = nullptr;
  std::pair<int, int> most(-1, 0);
  for (Row& other : others) {
    if (other.paired) continue;
    // A runner or a timeout in common only breaks a tie.
    std::pair<int, int> shared;
    for (const auto& value : row.loose) {
      if (!Has(other, value)) continue;
      ++(row.job->IsSetting(value.second) || other.job->IsSetting(value.second) ? shared.second
                                                                                : shared.first);
    }
    if (shared >= most) best = shared > most ? &other : nullptr;
    most = std::max(most, shared);
  }
  return best;
}

// Whether `other` has enough in common with `row` to be the same job. A shared value is not enough
// if one of `siblings` shares it too.
bool IsRecognisable(const Row& row, const Rows& siblings, const Row& other) {
  const auto kept_or_setting = [&](const auto& it) {
    return Has(other, it) || row.job->IsSetting(it.second) || !other.loose.contains(it.first);
  };
  const auto kept = [&](const auto& it) { return Has(other, it); };
  const bool shares = std::ranges::any_of(row.loose, kept);
  if (std::ranges::all_of(row.loose, kept_or_setting)) {
    return shares || std::ranges::all_of(
                         row.loose, [&](const auto& it) { return row.job->IsSetting(it.second); });
  }
  const auto kept_subject = [&](const auto& it) {
    return kept(it) && !row.job->IsSetting(it.second);
  };
  return std::ranges::any_of(row.loose, kept_subject) &&
         std::ranges::none_of(siblings, [&](const Row& sibling) {
           return &sibling != &row && std::ranges::all_of(row.loose, [&](const auto& it) {
             return !kept_subject(it) || Has(sibling, it);
           });
         });
}

using JobMatcher = Matcher<const Job*>;

void PairByBestMatch(Rows& before, Rows& after, JobMatcher& matcher) {
  if (before.size() * after.size() > kMostComparisons) return;
  for (const Row& row : before) {
    const Row* match = row.paired ? nullptr : BestMatch(row, after);
    if (match == nullptr || BestMatch(*match, before) != &row) continue;
    if (!IsRecognisable(row, before, *match) || !IsRecognisable(*match, after, row)) continue;
    matcher.Pair(row.position, match->position);
  }
}

std::string DefinitionOf(const Job* job) { return absl::StrCat(job->workflow, ":", job->JobIds()); }

void PairLeftovers(JobMatcher& matcher) {
  absl::flat_hash_set<std::string> with_unpaired;
  for (size_t i = 0; i < matcher.items(0).size(); ++i) {
    if (!matcher.IsPaired(0, i)) with_unpaired.insert(DefinitionOf(matcher.items(0)[i]));
  }
  if (with_unpaired.empty()) return;
  std::map<std::string, std::array<Rows, 2>> groups;
  for (const size_t side : {0, 1}) {
    for (size_t i = 0; i < matcher.items(side).size(); ++i) {
      const Job* job = matcher.items(side)[i];
      if (!with_unpaired.contains(DefinitionOf(job))) continue;
      Row row = Analyse(*job, i, matcher.IsPaired(side, i));
      groups[DefinitionOf(job) + row.firm][side].push_back(std::move(row));
    }
  }
  for (auto& [key, sides] : groups) PairByBestMatch(sides[0], sides[1], matcher);
}

// Pairs the rows of a job that gains, loses or renames an axis. A job with no matrix has one row.
void PairAcrossAxes(JobMatcher& matcher) {
  const Pairing so_far = matcher.Finish();
  if (so_far.only_before.empty() || so_far.only_after.empty()) return;
  using Axes = std::set<std::string>;
  absl::flat_hash_map<std::string, std::array<Axes, 2>> axes;
  for (const size_t side : {0, 1}) {
    for (const Job* job : matcher.items(side)) {
      Axes& own = axes[DefinitionOf(job)][side];
      for (const auto& [axis, value] : job->AxisValues()) own.insert(FoldCase(axis));
    }
  }
  for (const bool renamed : {true, false}) {
    matcher.PairBy([&](const Job* job) -> std::string {
      const auto& [before, after] = axes.at(DefinitionOf(job));
      const bool nested =
          std::ranges::includes(before, after) || std::ranges::includes(after, before);
      if (before == after || job->unexpanded || nested == renamed) return "";
      std::multiset<std::string> cells;
      for (const auto& [axis, value] : job->AxisValues()) {
        if (const std::string name = FoldCase(axis);
            before.contains(name) && after.contains(name)) {
          cells.insert(absl::StrCat(name, "=", value));
        } else if (renamed) {
          cells.insert(value);
        }
      }
      return absl::StrCat(DefinitionOf(job), "\n", absl::StrJoin(cells, "\n"));
    });
  }
}

// Pairs a job that becomes a call with the only job of the workflow that it calls, and the reverse.
void PairAcrossCalls(JobMatcher& matcher) {
  const auto top = [](const Job* job) {
    return absl::StrCat(job->workflow, ":", job->levels[0].job_id, "\n", job->levels[0].row_key);
  };
  const Pairing so_far = matcher.Finish();
  absl::flat_hash_set<std::string> without_call;
  for (const Jobs* jobs : {&so_far.only_before, &so_far.only_after}) {
    for (const Job* job : *jobs) {
      if (job->levels.size() == 1 && !job->unexpanded) without_call.insert(top(job));
    }
  }
  matcher.PairBy(
      [&](const Job* job) {
        return !job->unexpanded && without_call.contains(top(job)) ? top(job) : "";
      },
      JobMatcher::Ties::kLeftUnpaired);
}

}  // namespace

void Flatten(const std::string& path, const expr::Value& value, plan::Coordinates& cells) {
  if (!value.is_object()) {
    cells.emplace_back(path, expr::Display(value));
    return;
  }
  for (const auto& [key, member] : value.object().members)
    Flatten(absl::StrCat(path, ".", absl::AsciiStrToLower(key)), member, cells);
}

Pairing PairJobs(const Jobs& before, const Jobs& after) {
  JobMatcher matcher(before, after);
  // When a job is split into shards, the first shard is paired with the old job.
  matcher.PairBy([](const Job* job) { return job->shard() > 1 ? job->Id() : job->UnshardedId(); });
  PairLeftovers(matcher);
  matcher.PairBy([](const Job* job) { return absl::StrCat(job->workflow, "\n", job->name); });
  PairAcrossAxes(matcher);
  // A matrix that is not known has no check name.
  matcher.PairBy([](const Job* job) {
    return absl::StrCat(job->unexpanded ? job->JobIds() : "", "\n", job->name);
  });
  PairAcrossCalls(matcher);
  return matcher.Finish();
}

}  // namespace muster::diff
