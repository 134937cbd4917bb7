#include "lib/diff/residue.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/diff/edits.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/job.h"

namespace muster::diff {
namespace {

// Rows differ between open and ordinary scenarios, so changes are known by their top-level job.
class Shown {
 public:
  void Add(const plan::Job& job, std::string_view what) { keys_.insert(Key(job, what)); }
  bool Has(const plan::Job& job, std::string_view what) const {
    return keys_.contains(Key(job, what));
  }

 private:
  static std::string Key(const plan::Job& job, std::string_view what) {
    return absl::StrCat(job.workflow, ":", job.levels.front().job_id, ":", what);
  }

  absl::flat_hash_set<std::string> keys_;
};

// A gate reads differently for each event, so seeing it change on one says nothing of another.
std::string Topic(const Edit& edit, std::string_view event) {
  const bool is_gate =
      edit.aspect == Edit::Aspect::kCondition || edit.aspect == Edit::Aspect::kStatus;
  return is_gate ? std::string(event) : edit.subject;
}

}  // namespace

void KeepResidue(std::span<const ScenarioDiff> ordinary, ScenarioDiff& open) {
  Shown shown;
  absl::flat_hash_set<std::string_view> recomputed;
  for (const ScenarioDiff& diff : ordinary) {
    for (const auto& [jobs, kind] :
         {std::pair(&diff.added, "added"), std::pair(&diff.removed, "removed")}) {
      for (const plan::Job* job : *jobs) {
        for (const std::string_view what :
             {std::string_view(kind), std::string_view(diff.scenario.event)})
          shown.Add(*job, what);
      }
    }
    for (const Change& change : diff.changed) {
      shown.Add(*change.after, "changed");
      for (const Edit& edit : change.edits)
        shown.Add(*change.after, Topic(edit, diff.scenario.event));
    }
    for (const auto& source : diff.recomputed) recomputed.insert(source->name);
  }

  std::erase_if(open.added, [&](const plan::Job* job) { return shown.Has(*job, "added"); });
  std::erase_if(open.removed, [&](const plan::Job* job) { return shown.Has(*job, "removed"); });
  std::erase_if(open.recomputed,
                [&](const auto& source) { return recomputed.contains(source->name); });
  std::erase_if(open.changed, [&](const Change& change) {
    const plan::Job& job = *change.after;
    const bool has_news =
        shown.Has(job, "added") || shown.Has(job, "removed") || shown.Has(job, "changed");
    return std::ranges::all_of(change.edits, [&](const Edit& edit) {
      // Where the ordinary scenarios know a matrix, its edit shows there as rows.
      return shown.Has(job, Topic(edit, open.scenario.event)) ||
             (edit.aspect == Edit::Aspect::kUnevaluated && has_news);
    });
  });
}

}  // namespace muster::diff
