// Compares what starts a workflow: its events, their filters and its schedule.

#ifndef MUSTER_LIB_DIFF_TRIGGERS_H_
#define MUSTER_LIB_DIFF_TRIGGERS_H_

#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/workflow/workflow.h"

namespace muster::workflow {
struct Workflow;
}  // namespace muster::workflow

namespace muster::diff {

struct TriggerEdit {
  enum class Part { kEvent, kBranches, kTags, kPaths, kTypes, kSchedule };
  // What the edit does to the runs.
  enum class Way {
    kMore,   // The `names` now start runs too. With no names, the whole part does.
    kFewer,  // The `names` no longer do.
    kOnly,   // There is a new filter, so only the `names` do.
    kAll,    // The filter that had the `names` is gone.
    kMixed,  // The list under `key` gains the `names`, and loses those that are `removed`.
  };

  bool operator==(const TriggerEdit&) const = default;

  Part part = Part::kEvent;
  Way way = Way::kMore;
  std::vector<std::string> names;  // Patterns, activity types or cron expressions.
  std::vector<std::string> removed;
  std::string key;
};

// All that differs in one event of one workflow.
struct EventEdit {
  std::string file;
  std::string event;
  std::vector<TriggerEdit> edits;
  Location location;
};

std::vector<EventEdit> CompareTriggers(const workflow::Workflow& before,
                                       const workflow::Workflow& after);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_TRIGGERS_H_
