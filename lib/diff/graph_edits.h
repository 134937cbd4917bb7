#ifndef MUSTER_LIB_DIFF_GRAPH_EDITS_H_
#define MUSTER_LIB_DIFF_GRAPH_EDITS_H_

#include <vector>

#include "lib/diff/edits.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::diff {

// Appends the edits to what a job waits for and to how it runs.
void AddGraphEdits(const plan::Job& before, const plan::Job& after, std::vector<Edit>& edits);

// The edits to a run, which hold for each of its jobs.
std::vector<Edit> EditsBetween(const plan::Run& before, const plan::Run& after);

// The leaders of `run` that `other` lacks. One whose file or name is kept is the same.
std::vector<plan::Leader> LeadersOnlyOf(const plan::Run& run, const plan::Run& other);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_GRAPH_EDITS_H_
