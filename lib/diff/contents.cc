#include "lib/diff/contents.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/diff/edits.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::diff {
namespace {

using Visits = OrderedMap<std::pair<std::string_view, std::string_view>, const plan::Visit*>;

bool IsSkipped(const plan::Visit& visit) { return visit.job_ids.empty(); }

// Returns a visit of each job. It is a skipped one only if the job runs in no plan.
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

// Returns the parts of jobs whose effect on other jobs is already reported, by the job's location.
absl::flat_hash_set<std::pair<std::string, std::string_view>> ReportedParts(
    std::span<const ScenarioDiff> diffs) {
  absl::flat_hash_set<std::pair<std::string, std::string_view>> reported;
  for (const ScenarioDiff& diff : diffs) {
    for (const Recomputed& it : diff.recomputed) {
      for (const std::string& edited : it.edited) reported.emplace(edited, "steps");
      reported.emplace(it.source->location.ToString(), "inputs");
    }
    const auto note_inputs = [&](std::span<const plan::Level> levels) {
      for (const plan::Level& level : levels) reported.emplace(level.location.ToString(), "inputs");
    };
    for (const Change& change : diff.changed) note_inputs(change.after->levels);
    // A new row shows what was passed down to its matrix, but not what it passes on.
    for (const plan::Job* job : diff.added) {
      const plan::Level* row =
          FindLast(job->levels, [](const plan::Level& it) { return !it.row.is_null(); });
      note_inputs(row == nullptr ? job->levels : std::span(job->levels.data(), row));
    }
  }
  return reported;
}

}  // namespace

std::vector<InnerEdit> FindInnerEdits(std::span<const plan::Plan> before,
                                      std::span<const plan::Plan> after,
                                      std::span<const ScenarioDiff> diffs) {
  Visits old_visits = VisitsOf(before);
  AddRenamed(diffs, old_visits);
  const auto reported = ReportedParts(diffs);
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
      if (part == plan::kIfPart && !(IsSkipped(**old) && IsSkipped(*visit))) continue;
      const std::string digest_name = absl::StrCat(
          part, " of ", BaseName(std::string(edit.job->location.path())), ":", edit.job->id);
      if (!reported.contains({edit.job->location.ToString(), part}) &&
          !reported.contains({digest_name, part}))
        edit.parts.emplace_back(part);
    }
    if (!edit.parts.empty() && listed.insert(edit.job.get()).second)
      edits.push_back(std::move(edit));
  }
  return edits;
}

namespace {

using Aspect = Edit::Aspect;

// What the ordinary scenarios show of each job definition, and of each call above it.
class Shown {
 public:
  void Add(const plan::Job& job, std::string_view what) {
    size_t key = absl::HashOf(what, job.workflow);
    for (const plan::Level& level : job.levels) {
      key = absl::HashOf(key, level.job_id);
      keys_.insert(key);
    }
  }

  void AddAll(const Shown& more) { keys_.insert(more.keys_.begin(), more.keys_.end()); }

  bool Has(const plan::Job& job, std::string_view what) const {
    size_t key = absl::HashOf(what, job.workflow);
    for (const plan::Level& level : job.levels) key = absl::HashOf(key, level.job_id);
    return keys_.contains(key);
  }

 private:
  absl::flat_hash_set<size_t> keys_;
};

// A condition simplifies differently for each event, so an edit to one is tracked per event.
std::string KeyOf(const Edit& edit, const std::string& event) {
  return edit.is_of_condition() ? event + edit.Signature() : edit.Signature();
}

void NoteEdit(const Edit& edit, const plan::Job& job, const std::string& event, Shown& shown) {
  if (edit.is_of_condition()) shown.Add(job, event);
  shown.Add(job, KeyOf(edit, event));
  shown.Add(job, edit.subject);
  if (edit.aspect == Aspect::kMatrix || edit.aspect == Aspect::kName) shown.Add(job, "rows");
  shown.Add(job, "changed");
}

Shown ShownBy(const ScenarioDiff& diff) {
  Shown shown;
  for (const auto& [jobs, kind] :
       {std::pair(&diff.added, "added "), std::pair(&diff.removed, "removed ")}) {
    for (const plan::Job* job : *jobs) {
      for (const std::string& what :
           {kind + job->Id(), std::string(kind), std::string("rows"), diff.scenario.event})
        shown.Add(*job, what);
    }
  }
  for (const Recomputed& it : diff.recomputed) {
    for (const plan::Job* job : it.jobs) shown.Add(*job, it.source->name);
  }
  for (const Change& change : diff.changed) {
    for (const Edit& edit : change.edits) {
      NoteEdit(edit, *change.before, diff.scenario.event, shown);
      NoteEdit(edit, *change.after, diff.scenario.event, shown);
    }
  }
  return shown;
}

// Whether ordinary scenarios show this edit. It may read differently there, as they know more.
bool IsShown(const Edit& edit, const plan::Job& job, const std::string& event, const Shown& shown) {
  if (shown.Has(job, KeyOf(edit, event))) return true;
  // Sample refs cannot show everything that a newly added or removed push filter excludes.
  if (edit.is_of_condition())
    return shown.Has(job, event) && !(edit.of_run && event == plan::kPush &&
                                      (edit.before == "true" || edit.after == "true"));
  if (edit.aspect == Aspect::kUnevaluated)
    return shown.Has(job, "rows") ||
           (edit.subject != plan::kMatrixPart && shown.Has(job, "changed"));
  const bool vague = absl::StrContains(edit.Signature(), "${{") || !job.Matrix().IsFullyKnown();
  return (vague || edit.aspect == Aspect::kName) && shown.Has(job, edit.subject);
}

bool IsVague(const plan::Job& job) { return job.unexpanded || !job.Matrix().IsFullyKnown(); }

bool IsOfTags(const plan::Scenario& scenario) {
  return scenario.event == plan::kPush && scenario.ref.value_or("").starts_with(plan::kTagPrefix);
}

class OpenScenarioFilter {
 public:
  explicit OpenScenarioFilter(std::span<const ScenarioDiff> ordinary) : ordinary_(ordinary) {
    for (const ScenarioDiff& diff : ordinary) {
      const Shown shown = ShownBy(diff);
      anywhere_.AddAll(shown);
      by_event_[diff.scenario.event].AddAll(shown);
      if (IsOfTags(diff.scenario)) on_tags_.AddAll(shown);
    }
  }

  void KeepUnexplained(ScenarioDiff& open) {
    const plan::Scenario& scenario = open.scenario;
    DropShown(open.added, "added ", scenario, &ScenarioDiff::base);
    DropShown(open.removed, "removed ", scenario, &ScenarioDiff::head);
    std::erase_if(open.recomputed, [&](const Recomputed& it) {
      return std::ranges::all_of(it.jobs, [&](const plan::Job* job) {
        return anywhere_.Has(*job, it.source->name) || anywhere_.Has(*job, "rows") ||
               anywhere_.Has(*job, "changed");
      });
    });
    std::erase_if(open.changed, [&](const Change& change) {
      const Shown& shown = ShownFor(*change.after, scenario);
      return std::ranges::all_of(change.edits, [&](const Edit& edit) {
        return IsShown(edit, *change.before, scenario.event, shown) &&
               IsShown(edit, *change.after, scenario.event, shown);
      });
    });
  }

 private:
  using Ids = absl::flat_hash_set<std::string>;
  using Side = const plan::Plan* ScenarioDiff::*;

  Ids PushedJobs(Side side) const {
    Ids ids;
    for (const ScenarioDiff& diff : ordinary_) {
      if (diff.scenario.event != plan::kPush) continue;
      for (const plan::Job* job : PresentJobs(*(diff.*side))) ids.insert(job->Id());
    }
    return ids;
  }

  // Each event is judged alone, except for workflow_call and for jobs with an unknown matrix.
  const Shown& ShownFor(const plan::Job& job, const plan::Scenario& scenario) {
    return IsVague(job) || scenario.event == plan::kWorkflowCall ? anywhere_
                                                                 : by_event_[scenario.event];
  }

  void DropShown(Jobs& jobs, const std::string& kind, const plan::Scenario& scenario,
                 Side other_side) {
    // A change on branches covers tags only if no push runs the job on the other side.
    const Ids on_other_side = !jobs.empty() && IsOfTags(scenario) ? PushedJobs(other_side) : Ids();
    std::erase_if(jobs, [&](const plan::Job* job) {
      const std::string id = job->Id();
      const Shown& shown = on_other_side.contains(id) ? on_tags_ : ShownFor(*job, scenario);
      return shown.Has(*job, IsVague(*job) ? kind : kind + id);
    });
  }

  std::span<const ScenarioDiff> ordinary_;
  Shown anywhere_;
  Shown on_tags_;
  std::map<std::string, Shown> by_event_;
};

}  // namespace

void KeepAllUnexplained(std::span<const ScenarioDiff> ordinary, std::vector<ScenarioDiff>& open) {
  if (open.empty()) return;
  OpenScenarioFilter filter(ordinary);
  for (ScenarioDiff& diff : open) filter.KeepUnexplained(diff);
  std::erase_if(open, [](const ScenarioDiff& diff) { return diff.identical(); });
}

}  // namespace muster::diff
