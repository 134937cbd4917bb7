// An edit together with the jobs that it affects, which a report tells in one line.

#ifndef MUSTER_LIB_DIFF_GROUPS_H_
#define MUSTER_LIB_DIFF_GROUPS_H_

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/diff/definitions.h"
#include "lib/diff/edits.h"
#include "lib/diff/keys.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/triggers.h"
#include "lib/diff/values.h"
#include "lib/plan/job.h"

namespace muster::diff {

// Distinct jobs, and the scenarios in which they differ.
class Effect {
 public:
  void Add(const Change& change, const std::string& scenario);

  bool empty() const { return jobs_.empty(); }
  const std::vector<Change>& jobs() const { return jobs_; }
  const std::vector<std::string>& scenarios() const { return scenarios_; }

 private:
  std::vector<Change> jobs_;
  std::vector<std::string> scenarios_;
  absl::flat_hash_set<std::string> ids_;
};

// The same edits to some events of some workflows.
struct TriggerChange {
  std::vector<std::string> files;
  std::vector<std::string> events;
  std::vector<TriggerEdit> edits;
};

// The same edit to the `if` of some jobs.
struct ConditionChange {
  std::vector<const KeyEdit*> keys;
};

// New values of one setting, such as the timeout. There are several if it differs between rows.
struct SettingChange {
  std::vector<Edit> edits;
};

// A job that gains or loses its whole matrix or some axes, or whose rows become known or unknown.
struct MatrixChange {
  enum class State { kAbsent, kUnknown, kKnown };

  bool involves_unknown() const { return before == State::kUnknown || after == State::kUnknown; }

  State before = State::kAbsent;
  State after = State::kAbsent;
  std::vector<const KeyEdit*>
      keys;              // The edits to the matrix if its axes change, or that to `uses`.
  bool is_call = false;  // What is unknown is a called workflow.
};

// A workflow that GitHub refused to start, and no longer does.
struct Repair {
  Diagnostic error;
};

// Jobs that come or go for a reason that has no name of its own.
struct JobChange {};

// One edit, and its effect on the jobs.
struct Group {
  using Cause = std::variant<JobChange, Move, TriggerChange, ConditionChange, ValueEdit,
                             SettingChange, MatrixChange, Repair>;

  // Returns the jobs of all three effects.
  Jobs jobs() const;

  // Whether its jobs differ only because their workflow starts on other events, or starts again.
  bool is_about_workflow() const {
    return std::holds_alternative<TriggerChange>(cause) || std::holds_alternative<Repair>(cause);
  }

  // Whether values are swapped one for one, and yet the number of rows changes.
  bool is_uneven_swap() const;

  Cause cause;
  Location location;  // Where the edit is, if that is known.
  Effect removed;
  Effect added;
  Effect changed;

  // The other ordinary scenarios in which these jobs run: for added ones, those in which they did.
  std::vector<std::string> elsewhere;
  bool in_narrowed_scenario = false;
  plan::Coordinates untested;  // The values that lose their last job through this edit.
};

// How many distinct jobs differ, in workflows or among a catalog's own rows.
struct Counts {
  int removed = 0;
  int added = 0;
  int replaced = 0;
  int moved = 0;
  int changed = 0;
};

// Leaves out the groups that are about a workflow.
Counts CountJobs(std::span<const Group> groups, bool of_catalog);

// Fills in `elsewhere` and `in_narrowed_scenario`.
void FindOtherScenarios(std::span<const ScenarioDiff> diffs, Group& group);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_GROUPS_H_
