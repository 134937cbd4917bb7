#include "lib/cost/ledger.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/cost/join.h"
#include "lib/cost/prices.h"
#include "lib/cost/timeouts.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/plan/limits.h"
#include "lib/plan/plan.h"

namespace muster::cost {
namespace {

using history::Texts;

// Jobs end a little after their limit: the runner gets five minutes to wind down.
constexpr int64_t kEarliestKill = -10;
constexpr int64_t kLatestKill = 390;

// What all records with the same workflow, name and labels share.
struct Kind {
  uint32_t series = 0;
  Texts::Id runner = 0;
  int32_t price = -1;
  std::vector<int> limits;
  int most_minutes = 0;  // The hosted runner's own limit, or 0.
};

using Names = absl::flat_hash_set<Texts::Id>;

class Builder {
 public:
  // Names in `other_rows` are joined to nothing.
  Builder(Ledger& ledger, const Prices& prices, Names other_rows, Texts::Id own_repository)
      : other_rows_(std::move(other_rows)),
        own_repository_(own_repository),
        ledger_(ledger),
        texts_(ledger.history.texts),
        prices_(prices) {
    for (const auto& [id, run] : ledger.history.runs) {
      if (run.name != 0 && run.path != 0) paths_by_name_[run.name].insert(run.path);
    }
  }

  Entry EntryFor(const history::PastJob& job) {
    const history::PastRun* run = ledger_.history.RunOf(job);
    const Texts::Id path = run != nullptr ? run->path : 0;
    const Texts::Id workflow = job.workflow != 0 || run == nullptr ? job.workflow : run->name;
    auto [found, is_new] =
        kinds_.try_emplace({path, workflow, job.name, job.labels, job.repository});
    if (is_new) found->second = KindOf(WorkflowOf(path, workflow), job);
    const Kind& kind = found->second;

    Entry entry{&job,        kind.series, run != nullptr ? run->event : 0,
                kind.runner, kind.price,  kind.limits.empty() ? 0 : std::ranges::max(kind.limits)};
    if (kind.most_minutes > 0)
      entry.limit_minutes = std::min(entry.limit_minutes, kind.most_minutes);
    if (job.result == history::Result::kCancelled && job.ran()) SetCause(kind, entry);
    return entry;
  }

 private:
  std::string WorkflowOf(Texts::Id path, Texts::Id name) {
    if (const auto known = paths_by_name_.find(name);
        path == 0 && known != paths_by_name_.end() && known->second.size() == 1)
      path = *known->second.begin();
    const std::string found = ledger_.joiner.PathOf(texts_[path], texts_[name]);
    return found.empty() ? texts_[name] : found;
  }

  Kind KindOf(const std::string& workflow, const history::PastJob& job) {
    const bool is_foreign = own_repository_ != 0 && job.repository != own_repository_;
    const Joined joined = is_foreign || other_rows_.contains(job.name)
                              ? Joined()
                              : ledger_.joiner.Join(workflow, texts_[job.name]);
    const std::string key = joined.kind == Joined::Kind::kJob
                                ? joined.job->Id()
                                : absl::StrCat(workflow, "\n", texts_[job.name]);
    const auto [position, is_new] =
        positions_.try_emplace(std::pair(job.repository, key), ledger_.series.size());
    if (is_new)
      ledger_.series.push_back(
          {joined.job != nullptr ? joined.job->workflow : workflow,
           "",
           joined.kind,
           joined.job,
           {},
           ledger_.history.repositories.size() > 1 ? texts_[job.repository] : ""});

    // `gh` exports no labels. Use the plan's, unless the name shows that they have changed.
    std::vector<std::string> labels = absl::StrSplit(texts_[job.labels], '\n', absl::SkipEmpty());
    if (labels.empty() && joined.job != nullptr && joined.job->runner &&
        (joined.kind == Joined::Kind::kPart || joined.job->name == texts_[job.name]))
      labels = *joined.job->runner;
    const std::optional<plan::HostedRunner> hosted = plan::FindHostedRunner(labels);
    return {position->second, ledger_.runners.Intern(absl::StrJoin(labels, ", ")),
            static_cast<int32_t>(prices_.PerMinute(labels, workflow).value_or(-1)), joined.limits,
            hosted ? hosted->max_minutes : 0};
  }

  static void SetCause(const Kind& kind, Entry& entry) {
    entry.cause = entry.job->cause;
    if (entry.killed()) entry.evidence = Evidence::kAnnotation;
    if (!entry.killed() && entry.cause != history::Cause::kUnknown) return;
    if (entry.job->limit_minutes > 0) {
      entry.limit_minutes = entry.job->limit_minutes;
      return;
    }
    std::vector<int> limits = kind.limits;
    if (limits.empty()) limits = {plan::kDefaultTimeoutMinutes};
    limits.push_back(kind.most_minutes);
    for (const int limit : limits) {
      const int64_t beyond = entry.job->seconds() - int64_t{limit} * 60;
      if (limit == 0 || beyond < kEarliestKill || beyond > kLatestKill) continue;
      entry.limit_minutes = limit;
      if (!entry.killed()) entry.evidence = Evidence::kKnownLimit;
      entry.cause = history::Cause::kTimeout;
      return;
    }
    if (entry.killed()) entry.limit_minutes = LikelyLimit(entry.job->seconds());
  }

  Names other_rows_;
  Texts::Id own_repository_;
  Ledger& ledger_;
  const Texts& texts_;
  const Prices& prices_;
  absl::flat_hash_map<Texts::Id, std::set<Texts::Id>> paths_by_name_;
  absl::flat_hash_map<std::array<Texts::Id, 5>, Kind> kinds_;
  absl::flat_hash_map<std::pair<Texts::Id, std::string>, uint32_t> positions_;
};

// Returns names that match a job only through a wildcard, yet ran in the same run as it. They were
// other rows of its matrix, not earlier names of the job.
Names FindOtherRows(const Ledger& ledger) {
  Names other_rows;
  for (const Series& series : ledger.series) {
    if (series.kind != Joined::Kind::kJob) continue;
    absl::flat_hash_map<int64_t, Texts::Id> name_in_run;
    for (const Entry* entry : series.entries) {
      const history::PastJob& job = *entry->job;
      const Texts::Id other = name_in_run.try_emplace(job.run_id, job.name).first->second;
      if (other == job.name || job.run_id == 0) continue;
      for (const Texts::Id name : {other, job.name}) {
        if (ledger.history.texts[name] != series.job->name) other_rows.insert(name);
      }
    }
  }
  return other_rows;
}

void Fill(const Prices& prices, Names other_rows, Texts::Id own_repository, Ledger& ledger) {
  ledger.entries.clear();
  ledger.series.clear();
  Builder builder(ledger, prices, std::move(other_rows), own_repository);
  ledger.entries.reserve(ledger.history.jobs.size());
  for (const history::PastJob& job : ledger.history.jobs)
    ledger.entries.push_back(builder.EntryFor(job));
  for (const Entry& entry : ledger.entries) ledger.series[entry.series].entries.push_back(&entry);
}

}  // namespace

Ledger::Ledger(const history::History& records, std::span<const plan::Plan> plans,
               const Prices& prices, std::string_view repository)
    : history(records), joiner(plans) {
  Texts::Id own = 0;
  for (const Texts::Id id : history.repositories) {
    if (absl::EqualsIgnoreCase(history.texts[id], repository)) own = id;
  }
  Fill(prices, {}, own, *this);
  if (Names other_rows = FindOtherRows(*this); !other_rows.empty())
    Fill(prices, std::move(other_rows), own, *this);
  for (Series& one : series) {
    // A skipped job has its name without the matrix values.
    const auto* ran = FindLast(one.entries, [](const Entry* it) { return it->job->ran(); });
    one.name = history.texts[(ran == nullptr ? one.entries.back() : *ran)->job->name];
  }
  InferCauses(*this);
}

void KeepWorkflows(std::span<const plan::Plan> plans, history::History& history) {
  absl::flat_hash_set<std::string_view> kept;
  for (const plan::Plan& plan : plans) {
    for (const plan::Run& run : plan.runs) kept.insert({run.workflow, run.name});
  }
  std::erase_if(history.jobs, [&](const history::PastJob& job) {
    const history::PastRun* run = history.RunOf(job);
    return !kept.contains(
        history.texts[run != nullptr && run->path != 0 ? run->path : job.workflow]);
  });
}

}  // namespace muster::cost
