#include "lib/diff/pairing.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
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
  bool paired = false;
  std::string firm;                          // The values that must be equal in a match.
  std::map<std::string, std::string> loose;  // Every other value that identifies it, by path.
};
using Rows = std::vector<Row>;

void Flatten(const std::string& path, const expr::Value& value, Row& row) {
  if (!value.is_object()) {
    row.loose[path] = expr::Display(value);
    return;
  }
  for (const auto& [key, member] : value.object().members)
    Flatten(absl::StrCat(path, ".", FoldCase(key)), member, row);
}

Row Analyse(const Job& job, bool paired) {
  Row row{&job, paired};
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
          Flatten(absl::StrCat(level.job_id, ".", FoldCase(key)), value, row);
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

using Partners = absl::flat_hash_map<const Job*, const Job*>;  // In both directions.

void Pair(const Job* before, const Job* after, Partners& partners) {
  partners[before] = after;
  partners[after] = before;
}

// Pairs the jobs that are still free and have the same key, in their order.
void PairBy(const Jobs& before, const Jobs& after, absl::FunctionRef<std::string(const Job&)> key,
            Partners& partners) {
  absl::flat_hash_map<std::string, Jobs> waiting;
  for (const Job* job : std::views::reverse(before)) {
    if (!partners.contains(job)) waiting[key(*job)].push_back(job);
  }
  for (const Job* job : after) {
    if (waiting.empty() || partners.contains(job)) continue;
    const auto found = waiting.find(key(*job));
    if (found == waiting.end() || found->second.empty()) continue;
    Pair(found->second.back(), job, partners);
    found->second.pop_back();
  }
}

void PairByBestMatch(Rows& before, Rows& after, Partners& partners) {
  if (before.size() * after.size() > kMostComparisons) return;
  for (const Row& row : before) {
    const Row* match = row.paired ? nullptr : BestMatch(row, after);
    if (match == nullptr || BestMatch(*match, before) != &row) continue;
    if (!IsRecognisable(row, before, *match) || !IsRecognisable(*match, after, row)) continue;
    Pair(row.job, match->job, partners);
  }
}

void PairLeftovers(const Jobs& before, const Jobs& after, Partners& partners) {
  const auto definition = [](const Job* job) {
    return absl::StrCat(job->workflow, ":", job->JobIds());
  };
  absl::flat_hash_set<std::string> with_unpaired;
  for (const Job* job : before) {
    if (!partners.contains(job)) with_unpaired.insert(definition(job));
  }
  if (with_unpaired.empty()) return;
  std::map<std::string, std::array<Rows, 2>> groups;
  for (const Jobs* side : {&before, &after}) {
    for (const Job* job : *side) {
      if (!with_unpaired.contains(definition(job))) continue;
      Row row = Analyse(*job, partners.contains(job));
      groups[definition(job) + row.firm][side == &before ? 0 : 1].push_back(std::move(row));
    }
  }
  for (auto& [key, sides] : groups) PairByBestMatch(sides[0], sides[1], partners);
}

}  // namespace

Pairing PairJobs(const Jobs& before, const Jobs& after) {
  Partners partners;
  partners.reserve(before.size() + after.size());
  // When a job is split into shards, the first shard is paired with the old job.
  PairBy(
      before, after, [](const Job& job) { return job.shard() > 1 ? job.Id() : job.UnshardedId(); },
      partners);
  PairLeftovers(before, after, partners);
  PairBy(
      before, after, [](const Job& job) { return absl::StrCat(job.workflow, "\n", job.name); },
      partners);
  // A matrix that is not known has no check name.
  PairBy(
      before, after,
      [](const Job& job) {
        return absl::StrCat(job.unexpanded ? job.JobIds() : "", "\n", job.name);
      },
      partners);

  Pairing pairing;
  for (const Job* job : before) {
    if (!partners.contains(job)) pairing.only_before.push_back(job);
  }
  for (const Job* job : after) {
    if (const auto found = partners.find(job); found != partners.end()) {
      pairing.pairs.emplace_back(found->second, job);
    } else {
      pairing.only_after.push_back(job);
    }
  }
  return pairing;
}

}  // namespace muster::diff
