#include "lib/cost/job_graph.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/cost/attempts.h"
#include "lib/cost/ledger.h"
#include "lib/expr/describe.h"
#include "lib/expr/value.h"
#include "lib/history/history.h"
#include "lib/history/records.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::cost {

JobGraph::JobGraph(const plan::Plan& plan, std::string_view workflow) {
  std::vector<size_t> positions;
  for (const plan::Job& job : plan.jobs) {
    if (job.workflow != workflow) continue;
    by_id_[job.Id()] = positions.emplace_back(jobs_.size());
    jobs_.push_back(&job);
  }
  stages_ = StagesOf(positions, 0);
}

std::vector<JobGraph::Stage> JobGraph::StagesOf(const std::vector<size_t>& positions,
                                                size_t depth) {
  OrderedMap<std::string_view, Groups<std::tuple<std::string_view, int, int>, size_t>> by_job_id;
  for (const size_t position : positions) {
    const plan::Level& it = jobs_[position]->levels[depth];
    by_job_id[it.job_id][{it.row_key, it.ordinal, it.catalog_key ? it.catalog_key->shard : 0}]
        .push_back(position);
  }
  std::vector<Stage> stages;
  for (const auto& [id, rows] : by_job_id) {
    const plan::Job& first = *jobs_[rows.begin()->second.front()];
    Stage& stage = stages.emplace_back(Stage{&first.levels[depth]});
    const expr::Value limit = stage.level->visit ? stage.level->visit->max_parallel : expr::Value();
    if (limit.is_unknown() || (!limit.is_null() && stage.level->visit->matrix_is_unknown)) {
      unknown_limits_.insert(absl::StrCat(id, " ", expr::Display(limit)));
    } else if (!limit.is_null()) {
      stage.most_at_once = static_cast<size_t>(std::clamp(expr::ToNumber(limit), 1.0, 1e6));
    }
    for (const auto& [key, row] : rows) {
      const bool calls = jobs_[row[0]]->levels.size() > depth + 1;
      stage.rows.push_back({row[0], calls ? StagesOf(row, depth + 1) : std::vector<Stage>()});
    }
  }
  // Each stage is swapped forward once all that it needs is before it. Workflows have no cycles.
  absl::flat_hash_set<std::string_view> placed;
  const auto is_ready = [&](const Stage& stage) {
    return std::ranges::all_of(stage.level->needs(), [&](const std::string& need) {
      return placed.contains(need) || by_job_id.Find(need) == nullptr;
    });
  };
  for (auto next = stages.begin(); next != stages.end(); ++next) {
    if (const auto ready = std::find_if(next, stages.end(), is_ready); ready != stages.end())
      std::iter_swap(next, ready);
    placed.insert(next->level->job_id);
  }
  return stages;
}

int64_t JobGraph::EndOf(const std::vector<Stage>& stages, int64_t start, Runner run) {
  int64_t last = start;
  absl::flat_hash_map<std::string_view, int64_t> ends;
  for (const Stage& stage : stages) {
    int64_t ready = start;
    for (const std::string& need : stage.level->needs()) ready = std::max(ready, ends[need]);
    // Rows start in their order, each when the first of those in progress ends.
    std::priority_queue<int64_t, std::vector<int64_t>, std::greater<>> in_progress;
    for (const Stage::Row& row : stage.rows) {
      if (in_progress.size() == stage.most_at_once) {
        ready = in_progress.top();
        in_progress.pop();
      }
      const int64_t end = row.called.empty() ? run(row.job, ready) : EndOf(row.called, ready, run);
      in_progress.push(end);
      int64_t& of_stage = ends[stage.level->job_id];
      of_stage = std::max(of_stage, end);
      last = std::max(last, end);
    }
  }
  return last;
}

std::optional<size_t> JobGraph::Find(const plan::Job* job) const {
  if (job == nullptr) return std::nullopt;
  const auto [position, is_new] = found_.try_emplace(job);
  if (!is_new) return position->second;
  for (const std::string& id :
       {absl::StrCat(job->workflow, ":", job->levels[0].job_id), job->Id()}) {
    if (by_id_.contains(id)) position->second = by_id_.at(id);
  }
  return position->second;
}

const plan::Job* JobGraph::Present(const plan::Job* job) const {
  const std::optional<size_t> position = Find(job);
  return position && jobs_[*position]->status != plan::Status::kSkipped ? jobs_[*position]
                                                                        : nullptr;
}

std::vector<Timing> JobGraph::TimingsOf(const Attempt& run, const Ledger& ledger) const {
  // The records of an unknown matrix or call count as one job, from the first to the last.
  std::vector<std::pair<const history::PastJob*, history::Time>> records(jobs_.size());
  for (const Entry* entry : run.entries) {
    const std::optional<size_t> position = Find(ledger.series[entry->series].job);
    if (!position || entry->job->seconds() == 0) continue;
    auto& [first, end] = records[*position];
    if (first == nullptr) first = entry->job;
    end = std::max(end, entry->job->completed);
  }
  std::vector<Timing> timings(jobs_.size());
  EndOf(stages_, run.Start(), [&](size_t position, int64_t ready) {
    const auto [first, end] = records[position];
    if (first == nullptr) return ready;
    // The time that a created job waits for its turn in the graph is no wait for a runner.
    const int64_t queued =
        first->created == 0 ? 0 : first->started - std::max(first->created, ready);
    const Timing& timing = timings[position] = {std::max<int64_t>(queued, 0), end - first->started};
    return ready + timing.queued + timing.seconds;
  });
  return timings;
}

int64_t JobGraph::Wait(std::span<const Timing> timings) const {
  return EndOf(stages_, 0, [&](size_t position, int64_t ready) {
    return ready + timings[position].queued + timings[position].seconds;
  });
}

}  // namespace muster::cost
