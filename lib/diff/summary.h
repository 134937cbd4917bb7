// Traces each job that differs to the edit that causes it, so that a report tells each edit once.

#ifndef MUSTER_LIB_DIFF_SUMMARY_H_
#define MUSTER_LIB_DIFF_SUMMARY_H_

#include <span>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/diff/definitions.h"
#include "lib/diff/groups.h"
#include "lib/diff/keys.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/triggers.h"
#include "lib/diff/values.h"
#include "lib/plan/job.h"

namespace muster::diff {

// Returns the groups, those that take jobs away first. It marks the keys that they tell.
std::vector<Group> Summarise(std::span<const ScenarioDiff> diffs, Definitions& definitions);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_SUMMARY_H_
