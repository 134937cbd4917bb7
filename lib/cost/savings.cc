#include "lib/cost/savings.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/cost/advice.h"
#include "lib/cost/attempts.h"
#include "lib/cost/join.h"
#include "lib/cost/ledger.h"
#include "lib/cost/timeouts.h"
#include "lib/expr/describe.h"
#include "lib/history/history.h"
#include "lib/plan/plan.h"

namespace muster::cost {
namespace {

using history::Result;
using Kind = Saving::Kind;

// Counts each second once: a saving cuts the end off some jobs, and later ones see only the rest.
class Cutter {
 public:
  explicit Cutter(const Ledger& ledger)
      : ledger_(ledger),
        left_(Mapped(ledger.entries, [](const Entry& it) { return it.job->seconds(); })) {}

  void Drop(const Entry& entry) { left_[&entry - ledger_.entries.data()] = 0; }

  // Counts the job's time beyond `kept` seconds as saved. Returns null if there is none left.
  Saving* Cut(Kind kind, const Entry& entry, int64_t kept) {
    int64_t& left = left_[&entry - ledger_.entries.data()];
    if (left <= kept) return nullptr;
    const Series& series = ledger_.series[entry.series];
    const Saving fresh{kind, &series};
    auto& [saving, runs] =
        savings_[{kind, series.repository, series.workflow, fresh.is_of_job() ? entry.series : 0}];
    if (saving.series == nullptr) saving = fresh;
    saving.usage.AddTime(entry, kept, std::exchange(left, kept));
    saving.latest_run = std::max(saving.latest_run, entry.job->run_id);
    if (entry.job->run_id == 0 || runs.insert(entry.job->run_id).second) ++saving.runs;
    return &saving;
  }

  std::vector<Saving> Finish() const {
    std::vector<Saving> all = Mapped(savings_, [](const auto& it) { return it.second.first; });
    std::ranges::stable_sort(all, std::greater(),
                             [](const Saving& it) { return it.usage.seconds; });
    return all;
  }

 private:
  const Ledger& ledger_;
  std::vector<int64_t> left_;
  std::map<std::tuple<Kind, std::string_view, std::string_view, uint32_t>,
           std::pair<Saving, absl::flat_hash_set<int64_t>>>
      savings_;
};

void CutFlaky(const Attempts& attempts, Cutter& cutter) {
  absl::flat_hash_set<std::pair<int64_t, uint32_t>> passed_later;
  for (const Attempt& attempt : std::views::reverse(attempts.all)) {
    const int64_t run = attempt.first().run_id;
    for (const Entry* entry : attempt.entries) {
      if (entry->job->result == Result::kFailure && passed_later.contains({run, entry->series}) &&
          !attempt.IsFailedGate(*entry))
        cutter.Cut(Kind::kFlaky, *entry, 0);
    }
    for (const Entry* entry : attempt.entries) {
      if (entry->job->result == Result::kSuccess && entry->job->attempt > 1 &&
          !entry->job->is_copy())
        passed_later.emplace(run, entry->series);
    }
  }
}

void CutHangs(const Series& series, Cutter& cutter) {
  const std::optional<Hang> hang = FindHang(series);
  if (!hang) return;
  for (const Entry* kill : hang->kills) {
    if (Saving* saving = cutter.Cut(Kind::kHangs, *kill, int64_t{hang->limit_minutes} * 60)) {
      saving->limit_minutes = hang->limit_minutes;
      saving->longest_success = hang->longest_success;
    }
  }
}

std::map<Kind, int64_t> CountUnknown(const Ledger& ledger, const Overlaps& overlaps) {
  std::map<Kind, int64_t> unknown;
  for (const Entry& entry : ledger.entries) {
    if (entry.job->seconds() == 0) continue;
    const history::PastRun* run = ledger.history.RunOf(*entry.job);
    if (entry.job->result == Result::kCancelled && entry.cause == history::Cause::kUnknown &&
        entry.limit_minutes == 0)
      ++unknown[Kind::kHangs];
    if (entry.job->attempt == 0 || entry.job->run_id == 0) ++unknown[Kind::kFlaky];
    if (!overlaps.KnowsBranchAndFork(run)) ++unknown[Kind::kNotCancelled];
    if (run == nullptr || run->event == 0 || run->commit == 0) ++unknown[Kind::kDuplicate];
  }
  return unknown;
}

Paste PasteFor(const Saving& saving, std::span<const plan::Plan> plans, const std::string& main) {
  const Series& series = *saving.series;
  if (saving.kind == Kind::kFlaky)
    return {absl::StrCat("gh run view ", saving.latest_run, " --attempt 1 --log-failed\n")};
  if (saving.kind == Kind::kHangs) {
    return series.kind == Joined::Kind::kJob
               ? Paste{.request = TimeoutRequest(*series.job, saving.limit_minutes, plans)}
               : Paste{absl::StrCat("timeout-minutes: ", saving.limit_minutes, "\n")};
  }
  const std::string quoted = expr::Doubled(main, '\'');
  if (saving.kind == Kind::kDuplicate)
    return {absl::StrCat("on:\n  push:\n    branches: ['", quoted, "']\n    tags: ['**']\n")};
  return {
      absl::StrCat("concurrency:\n  group: >-\n    ${{ github.workflow }} ${{ "
                   "github.event.pull_request.number ||\n"
                   "    github.ref_name == '",
                   quoted, "' && github.run_id || github.ref }}\n  cancel-in-progress: true\n")};
}

}  // namespace

Savings FindSavings(const Attempts& attempts, const Timeouts& timeouts,
                    std::span<const plan::Plan> plans, const std::string& default_branch) {
  const Ledger& ledger = attempts.ledger;
  Cutter cutter(ledger);
  for (const NeverFinishingJob& stuck : timeouts.never_finishing) {
    for (const Entry* kill : stuck.kills) cutter.Drop(*kill);
  }
  const Overlaps overlaps(attempts, default_branch);
  for (const Attempt* push : overlaps.Duplicates()) {
    for (const Entry* entry : push->entries) cutter.Cut(Kind::kDuplicate, *entry, 0);
  }
  CutFlaky(attempts, cutter);
  for (const Series& series : ledger.series) {
    if (!Contains(timeouts.never_finishing, &series, &NeverFinishingJob::series))
      CutHangs(series, cutter);
  }
  for (const auto& [attempt, time] : overlaps.Overtaken()) {
    for (const Entry* entry : attempt->entries)
      cutter.Cut(Kind::kNotCancelled, *entry, std::max<int64_t>(time - entry->job->started, 0));
  }

  Savings savings{cutter.Finish(), CountUnknown(ledger, overlaps)};
  for (Saving& saving : savings.found)
    saving.paste =
        PasteFor(saving, plans, overlaps.DefaultBranchOf(*saving.series->entries[0]->job));
  return savings;
}

}  // namespace muster::cost
