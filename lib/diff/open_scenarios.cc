#include "lib/diff/open_scenarios.h"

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
#include "lib/diff/edits.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/expr/unknown.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"

namespace muster::diff {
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

// A generator or a feed may give other rows only for some labels or inputs, and the scenario then
// names those.
void NameCase(ScenarioDiff& diff) {
  using Kind = expr::Source::Kind;
  Jobs jobs = Mapped(diff.changed, &Change::after);
  Append(jobs, diff.added);
  Append(jobs, diff.removed);
  const auto is_generated = [&](const plan::Job* job) {
    const plan::Run* run = diff.head->RunOf(job->workflow);
    return (run != nullptr && !run->observed.empty()) ||
           std::ranges::any_of(job->levels, [](const plan::Level& it) {
             return it.visit != nullptr && it.visit->matrix != nullptr &&
                    it.visit->matrix->source.is_unknown();
           });
  };
  if (!diff.recomputed.empty() || !std::ranges::all_of(jobs, is_generated)) return;
  const expr::Condition any = expr::Condition::Any(Mapped(jobs, &plan::Job::condition));
  for (const expr::Condition& atom : any.Atoms()) {
    const expr::Sources sources = expr::SourcesOf(atom);
    if (!expr::AnyIs(sources, {Kind::kPullRequest, Kind::kInput}) || !any.Implies(atom)) continue;
    const bool is_label = atom.positive() && sources[0]->name.ends_with(".labels");
    diff.is_narrowed = true;
    diff.scenario.name +=
        is_label ? " labelled " + atom.atom()->test.written : " with " + atom.ToString();
  }
}

}  // namespace

void KeepAllUnexplained(std::span<const ScenarioDiff> ordinary, std::vector<ScenarioDiff>& open) {
  if (open.empty()) return;
  OpenScenarioFilter filter(ordinary);
  for (ScenarioDiff& diff : open) filter.KeepUnexplained(diff);
  std::erase_if(open, [](const ScenarioDiff& diff) { return diff.identical(); });
  std::ranges::for_each(open, NameCase);
}

}  // namespace muster::diff
