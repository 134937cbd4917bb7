#include "lib/diff/residue.h"

#include <algorithm>
#include <cstddef>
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
#include "lib/plan/job.h"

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

  bool Has(const plan::Job& job, std::string_view what) const {
    size_t key = absl::HashOf(what, job.workflow);
    for (const plan::Level& level : job.levels) key = absl::HashOf(key, level.job_id);
    return keys_.contains(key);
  }

 private:
  absl::flat_hash_set<size_t> keys_;
};

void NoteEdit(const Edit& edit, const plan::Job& job, const std::string& event, Shown& shown) {
  // A gate reads differently for each event, so seeing it change on one says nothing of another.
  shown.Add(job, edit.is_gate() ? event : edit.Signature());
  shown.Add(job, edit.subject);
  if (edit.aspect == Aspect::kMatrix || edit.aspect == Aspect::kName) shown.Add(job, "rows");
  shown.Add(job, "changed");
}

void Note(const ScenarioDiff& diff, Shown& shown) {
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
}

// What is not known here may be known there, and so read differently.
bool IsShown(const Edit& edit, const plan::Job& job, const std::string& event, const Shown& shown) {
  if (edit.is_gate()) return shown.Has(job, event);
  if (shown.Has(job, edit.Signature())) return true;
  if (edit.aspect == Aspect::kUnevaluated)
    return shown.Has(job, "rows") ||
           (edit.subject != plan::kMatrixPart && shown.Has(job, "changed"));
  const bool vague = absl::StrContains(edit.Signature(), "${{") || !job.Matrix().IsFullyKnown();
  return (vague || edit.aspect == Aspect::kName) && shown.Has(job, edit.subject);
}

void KeepResidue(const Shown& shown, ScenarioDiff& open) {
  const auto drop_shown = [&](Jobs& jobs, const std::string& kind) {
    std::erase_if(jobs, [&](const plan::Job* job) {
      return shown.Has(*job,
                       job->unexpanded || !job->Matrix().IsFullyKnown() ? kind : kind + job->Id());
    });
  };
  drop_shown(open.added, "added ");
  drop_shown(open.removed, "removed ");
  std::erase_if(open.recomputed, [&](const Recomputed& it) {
    return std::ranges::all_of(it.jobs, [&](const plan::Job* job) {
      return shown.Has(*job, it.source->name) || shown.Has(*job, "rows") ||
             shown.Has(*job, "changed");
    });
  });
  std::erase_if(open.changed, [&](const Change& change) {
    return std::ranges::all_of(change.edits, [&](const Edit& edit) {
      return IsShown(edit, *change.before, open.scenario.event, shown) &&
             IsShown(edit, *change.after, open.scenario.event, shown);
    });
  });
}

}  // namespace

void KeepResidues(std::span<const ScenarioDiff> ordinary, std::vector<ScenarioDiff>& open) {
  if (open.empty()) return;
  Shown shown;
  for (const ScenarioDiff& diff : ordinary) Note(diff, shown);
  for (ScenarioDiff& diff : open) KeepResidue(shown, diff);
  std::erase_if(open, [](const ScenarioDiff& diff) { return diff.identical(); });
}

}  // namespace muster::diff
