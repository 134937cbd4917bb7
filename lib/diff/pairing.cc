#include "lib/diff/pairing.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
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

// Comparing more pairs of rows than this would take long, and could only be a rewrite.
constexpr size_t kMostComparisons = 1'000'000;

// A job as the search for a best match sees it.
struct Row {
  const Job* job = nullptr;
  bool paired = false;
  std::string firm;                          // What it cannot change and stay the same job.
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
      firm = {plan::RowKey(level), absl::StrCat(std::max(level.catalog_key->shard, 1))};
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

// The unpaired row that has the most values in common with `row`, unless there is a tie.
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

// Whether `row`, one of `siblings`, is recognisable in `other`. Sharing a backend with it is not
// enough where ten other rows do too.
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

bool IsSamePlainRow(const plan::Level& a, const plan::Level& b) {
  return !a.catalog_key && !b.catalog_key && a.job_id == b.job_id && a.ordinal == b.ordinal &&
         a.axes == b.axes && expr::Alike(a.row, b.row);
}

// Most jobs stand where they stood in their workflow, and it takes long to spell out their ids.
void PairInPlace(const Jobs& before, const Jobs& after, Partners& partners) {
  absl::flat_hash_map<std::string_view, size_t> next_of_workflow;
  for (size_t i = 0; i < before.size(); ++i) {
    if (i == 0 || before[i]->workflow != before[i - 1]->workflow)
      next_of_workflow.try_emplace(before[i]->workflow, i);
  }
  for (const Job* job : after) {
    size_t& next = next_of_workflow.try_emplace(job->workflow, before.size()).first->second;
    if (next < before.size() && before[next]->workflow == job->workflow &&
        std::ranges::equal(before[next]->levels, job->levels, IsSamePlainRow))
      Pair(before[next++], job, partners);
  }
}

void PairByIdentity(const Jobs& before, const Jobs& after, Partners& partners) {
  // The first shard carries on the job that was split.
  const auto identity = [](const Job* job) {
    return job->shard() > 1 ? job->Id() : job->UnshardedId();
  };
  absl::flat_hash_map<std::string, const Job*> by_identity;
  for (const Job* job : before) {
    if (!partners.contains(job)) by_identity.emplace(identity(job), job);
  }
  for (const Job* job : after) {
    if (by_identity.empty() || partners.contains(job)) continue;
    if (const auto found = by_identity.extract(identity(job))) Pair(found.mapped(), job, partners);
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
  absl::flat_hash_set<std::string> unsettled;
  for (const Job* job : before) {
    if (!partners.contains(job)) unsettled.insert(definition(job));
  }
  if (unsettled.empty()) return;
  std::map<std::string, std::array<Rows, 2>> groups;
  for (const Jobs* side : {&before, &after}) {
    for (const Job* job : *side) {
      if (!unsettled.contains(definition(job))) continue;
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
  PairInPlace(before, after, partners);
  PairByIdentity(before, after, partners);
  PairLeftovers(before, after, partners);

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
