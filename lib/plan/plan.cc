#include "lib/plan/plan.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/plan/job.h"

namespace muster::plan {

const Run* Plan::RunOf(std::string_view workflow) const {
  const auto found = std::ranges::find(runs, workflow, &Run::workflow);
  return found == runs.end() ? nullptr : &*found;
}

Diagnostics RunProblems(std::span<const Plan> plans) {
  Diagnostics problems;
  absl::flat_hash_set<std::string> seen;
  for (const Plan& plan : plans) {
    for (const Run& run : plan.runs) {
      for (Diagnostic problem : run.problems.all()) {
        if (!seen.insert(problem.location.ToString() + problem.message).second) continue;
        const bool elsewhere = problem.location.path() != run.workflow;
        absl::StrAppend(&problem.message, " (", elsewhere ? BaseName(run.workflow) + " " : "",
                        "on ", plan.scenario.name, ")");
        problems.Add(std::move(problem));
      }
    }
  }
  return problems;
}

Diagnostics Refusals(std::span<const Plan> plans) {
  Diagnostics refusals;
  for (const Plan& plan : plans) {
    for (const Run& run : plan.runs) {
      if (run.refusal) refusals.Add(*run.refusal);
    }
  }
  return refusals;
}

namespace {

std::string Below(const std::string& path, const Level& level) {
  return absl::StrCat(path, level.job_id, "(", level.row_key, ")", level.ordinal, "@",
                      level.catalog_key ? level.catalog_key->shard : 0, "/");
}

}  // namespace

Graph::Graph(const Plan& plan) {
  for (const Job& job : plan.jobs) {
    std::string path = job.workflow + ":";
    for (const Level& level : job.levels) {
      jobs_[path + level.job_id].push_back(&job);
      if (&level != &job.levels.back()) path = Below(path, level);
    }
  }
}

std::vector<std::string> Graph::KeysNeededBy(const Job& job) {
  std::vector<std::string> keys;
  std::string path = job.workflow + ":";
  for (const Level& level : job.levels) {
    if (!level.needs().empty())
      keys = Mapped(level.needs(), [&](const std::string& need) { return path + need; });
    if (&level != &job.levels.back()) path = Below(path, level);
  }
  return keys;
}

std::vector<const Job*> Graph::NeedsOf(const Job& job) const {
  std::vector<const Job*> needs;
  for (const std::string& key : KeysNeededBy(job)) {
    if (const auto found = jobs_.find(key); found != jobs_.end()) Append(needs, found->second);
  }
  return needs;
}

std::vector<const Job*> Graph::AncestorsOf(const Job& job) const {
  std::vector<const Job*> reached = {&job};
  absl::flat_hash_set<std::string> seen;
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const std::string& key : KeysNeededBy(*reached[next])) {
      const auto found = jobs_.find(key);
      if (found != jobs_.end() && seen.insert(key).second) Append(reached, found->second);
    }
  }
  reached.erase(reached.begin());
  return reached;
}

}  // namespace muster::plan
