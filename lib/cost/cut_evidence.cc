#include "lib/cost/cut_evidence.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/base/containers.h"
#include "lib/cost/attempts.h"
#include "lib/cost/job_graph.h"
#include "lib/cost/join.h"
#include "lib/cost/ledger.h"
#include "lib/diff/scenario_diff.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::cost {
namespace {

using history::PastJob;
using history::Result;

bool PassedLater(const PastJob& job, const PastJob& failure) {
  return job.result == Result::kSuccess &&
         (job.attempt == 0 ? job.started >= failure.completed
                           : job.attempt > std::max<uint16_t>(failure.attempt, 1));
}

}  // namespace

std::vector<Attempt> PullRequestRuns(const Attempts& attempts, bool any_event) {
  std::vector<Attempt> runs;
  for (const Attempt& it : attempts.all) {
    if (!any_event && !plan::IsPullRequest(attempts.ledger.history.texts[it.entries[0]->event]))
      continue;
    if (runs.empty() || runs.back().first().run_id != it.first().run_id) {
      runs.push_back(it);
    } else {
      runs.back().entries = {runs.back().entries.data(), std::to_address(it.entries.end())};
    }
  }
  // The ledger's entries are in the order of time.
  std::ranges::sort(runs, {}, [](const Attempt& it) { return it.entries[0]; });
  return runs;
}

Sample::Sample(std::span<const Attempt> some, const Ledger& ledger)
    : jobs(ledger.series.size() + 1), presence(jobs.size()) {
  for (size_t job = 0; job < ledger.series.size(); ++job) {
    int64_t balance = 0;
    for (const Entry* it : ledger.series[job].entries) {
      if (it->job->result == Result::kSuccess)
        balance += it->job->seconds() > kSummarySeconds ? 1 : -1;
    }
    presence[job].is_short = balance < 0;
  }
  std::vector<const PastJob*> failures(jobs.size());
  for (const Attempt& run : some) Add(run, failures);
}

// `failures` holds each job's failure in this run so far, and is all null between runs.
void Sample::Add(const Attempt& run, std::vector<const PastJob*>& failures) {
  for (const Entry* entry : run.entries) {
    const int64_t length = entry->job->seconds();
    Presence& it = presence[entry->series];
    seconds += length;
    jobs[entry->series].seconds += length;
    it.usage.AddTime(*entry, 0, length);
    if (length > 0 && (it.runs == 0 || it.last != runs)) {
      if (it.runs++ == 0) it.first = runs;
      it.last = runs;
    }
    const PastJob*& failure = failures[entry->series];
    if (failure != nullptr && PassedLater(*entry->job, *failure)) failure = nullptr;
    if (entry->job->result == Result::kFailure && !(it.is_short && run.IsFailedGate(*entry)))
      failure = entry->job;
  }
  const size_t position = failing.size();
  for (const Entry* entry : run.entries) {
    if (std::exchange(failures[entry->series], nullptr) == nullptr) continue;
    jobs[entry->series].failures.push_back(position);
    if (failing.size() == position) failing.push_back(entry->job);
  }
  ++runs;
}

bool Sample::HasStopped(size_t job) const {
  const Presence& it = presence[job];
  return it.runs == 0 || (runs - 1 - it.last) * it.runs >= 10 * (it.last - it.first + 1);
}

JobTies::JobTies(std::span<const Attempt> runs, const Ledger& ledger,
                 std::span<const plan::Plan> plans)
    : planned(ledger.series.size() + 1, ledger.joiner.empty()), needs(planned.size()) {
  InferNeeds(runs, ledger);
  for (const plan::Plan& plan : plans) {
    if (plan::IsPullRequest(plan.scenario.event)) AddPlan(plan, ledger);
  }
  for (std::vector<size_t>& some : needs) {
    std::ranges::sort(some);
    some.erase(std::ranges::unique(some).begin(), some.end());
  }
}

void JobTies::InferNeeds(std::span<const Attempt> runs, const Ledger& ledger) {
  constexpr history::Time kClockSkew = 5;
  std::vector<const PastJob*> latest(needs.size());
  std::vector<bool> seen(needs.size());
  for (const Attempt& run : std::views::reverse(runs)) {
    // A gate waits for all jobs, but uses none of them.
    auto workers = run.entries | std::views::filter([](const Entry* it) {
                     return it->job->attempt <= 1 && it->job->seconds() > kSummarySeconds;
                   });
    for (const Entry* entry : workers) latest[entry->series] = entry->job;
    for (const Entry* entry : workers) {
      if (ledger.series[entry->series].kind == Joined::Kind::kJob) continue;
      const PastJob& job = *entry->job;
      const auto overlaps = [&](size_t other) {
        return latest[other]->run_id == job.run_id &&
               latest[other]->completed >
                   (job.created != 0 ? job.created : job.started) + kClockSkew;
      };
      std::erase_if(needs[entry->series], overlaps);
      if (seen[entry->series]) continue;
      seen[entry->series] = true;
      for (const Entry* other : workers) {
        if (!overlaps(other->series)) needs[entry->series].push_back(other->series);
      }
    }
  }
}

void JobTies::AddPlan(const plan::Plan& plan, const Ledger& ledger) {
  std::map<std::string_view, JobGraph> graphs;
  absl::flat_hash_map<const plan::Job*, std::vector<size_t>> series_of;
  for (size_t i = 0; i < ledger.series.size(); ++i) {
    const Series& series = ledger.series[i];
    const JobGraph& graph =
        graphs.try_emplace(series.workflow, plan, series.workflow).first->second;
    if (const plan::Job* job = graph.Present(series.job)) {
      planned[i] = true;
      series_of[job].push_back(i);
    }
  }
  const plan::Graph graph(plan);
  for (const plan::Job* job : diff::PresentJobs(plan)) {
    std::vector<size_t> needed;
    for (const plan::Job* ancestor : graph.AncestorsOf(*job)) Append(needed, series_of[ancestor]);
    if (series_of[job].empty()) Append(needs.back(), needed);
    for (const size_t series : series_of[job]) Append(needs[series], needed);
  }
}

}  // namespace muster::cost
