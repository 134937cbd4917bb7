#include "lib/diff/contents.h"

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/groups.h"
#include "lib/base/path.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::diff {
namespace {

using Visits = OrderedMap<std::pair<std::string_view, std::string_view>, const plan::Visit*>;

bool IsSkipped(const plan::Visit& visit) { return visit.job_ids.empty(); }

// A job has a skipped visit here only if it has no other.
Visits VisitsOf(std::span<const plan::Plan> plans) {
  Visits visits;
  absl::flat_hash_set<const plan::Visit*> seen;
  for (const plan::Plan& plan : plans) {
    // A job that is skipped here may well run in a fork.
    for (const plan::Job& job : plan.jobs) {
      const plan::Visit* visit = job.levels[0].visit.get();
      if (job.status != plan::Status::kSkipped || !seen.insert(visit).second) continue;
      const plan::Visit*& known = visits[{job.workflow, job.levels[0].job_id}];
      if (known == nullptr) known = visit;
    }
    for (const plan::Run& run : plan.runs) {
      for (const auto& visit : run.visits) {
        if (seen.insert(visit.get()).second) visits[{run.workflow, visit->job_ids}] = visit.get();
      }
    }
  }
  return visits;
}

// A job with a new id or file is compared with what it was.
void AddRenamed(std::span<const ScenarioDiff> diffs, Visits& old_visits) {
  for (const ScenarioDiff& diff : diffs) {
    for (const auto& [before, after, edits] : diff.changed) {
      const plan::Visit* was = before->levels.back().visit.get();
      const plan::Visit* is = after->levels.back().visit.get();
      if (was == nullptr || is == nullptr || before->levels.size() != after->levels.size())
        continue;
      if (const plan::Visit*& known = old_visits[{after->workflow, is->job_ids}]; known == nullptr)
        known = was;
    }
  }
}

// Parts of jobs, by the job's place, whose effect on other jobs is reported.
absl::flat_hash_set<std::pair<std::string, std::string_view>> Told(
    std::span<const ScenarioDiff> diffs) {
  absl::flat_hash_set<std::pair<std::string, std::string_view>> told;
  for (const ScenarioDiff& diff : diffs) {
    for (const Recomputed& it : diff.recomputed) {
      for (const std::string& edited : it.edited) told.emplace(edited, "steps");
      told.emplace(it.source->location.ToString(), "inputs");
    }
    const auto tell_inputs = [&](std::span<const plan::Level> levels) {
      for (const plan::Level& level : levels) told.emplace(level.location.ToString(), "inputs");
    };
    for (const Change& change : diff.changed) tell_inputs(change.after->levels);
    // A new row shows what was passed down to its matrix, but not what it passes on.
    for (const plan::Job* job : diff.added) {
      const plan::Level* row =
          FindLast(job->levels, [](const plan::Level& it) { return !it.row.is_null(); });
      tell_inputs(row == nullptr ? job->levels : std::span(job->levels.data(), row));
    }
  }
  return told;
}

}  // namespace

std::vector<InnerEdit> FindInnerEdits(std::span<const plan::Plan> before,
                                      std::span<const plan::Plan> after,
                                      std::span<const ScenarioDiff> diffs) {
  Visits old_visits = VisitsOf(before);
  AddRenamed(diffs, old_visits);
  const auto told = Told(diffs);
  absl::flat_hash_set<const plan::Definition*> listed;
  std::vector<InnerEdit> edits;
  for (const auto& [key, visit] : VisitsOf(after)) {
    const plan::Visit* const* old = old_visits.Find(key);
    InnerEdit edit{visit->definition};
    if (old == nullptr) {
      if (IsSkipped(*visit)) edits.push_back({edit.job, {std::string(kWholeJob)}});
      continue;
    }
    for (const auto& [part, digest] : edit.job->contents) {
      if ((*old)->definition->contents.at(part) == digest) continue;
      if (part == plan::kGatePart && !(IsSkipped(**old) && IsSkipped(*visit))) continue;
      const std::string ingredient = absl::StrCat(
          part, " of ", BaseName(std::string(edit.job->location.path())), ":", edit.job->id);
      if (!told.contains({edit.job->location.ToString(), part}) &&
          !told.contains({ingredient, part}))
        edit.parts.emplace_back(part);
    }
    if (!edit.parts.empty() && listed.insert(edit.job.get()).second)
      edits.push_back(std::move(edit));
  }
  return edits;
}

}  // namespace muster::diff
