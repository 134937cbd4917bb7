// Names the jobs of a diff report, and the ways in which a job's rows differ.

#ifndef MUSTER_LIB_RENDER_DIFF_JOBS_H_
#define MUSTER_LIB_RENDER_DIFF_JOBS_H_

#include <cstddef>
#include <span>
#include <vector>

#include "lib/base/source.h"
#include "lib/diff/edits.h"
#include "lib/diff/groups.h"
#include "lib/diff/keys.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/job.h"
#include "lib/render/document.h"

namespace muster::render {

inline constexpr size_t kLongestInLine = 40;

// The quotes of a matrix's text are left out, unless they are all that differs.
Line ValueChange(const diff::Edit& edit);

// Returns a phrase such as "timeout 30 → 45".
Line EditPhrase(const diff::Edit& edit);

// Returns a job's name, and what tells it from others if the name does not.
Line Named(const plan::Job& job);

// Returns a job as an entry of a list, with its runner if it comes or goes.
Item JobItem(const diff::Change& change);

diff::Jobs JobsOf(const diff::Effect& effect);

// Whether a line can name each job, so that no list need follow.
bool FitsInLine(std::span<const plan::Job* const> jobs);

// Returns the definitions of some jobs, in the file that has the edit if they pass through it.
std::vector<diff::Owner> DefinitionsOf(std::span<const plan::Job* const> jobs,
                                       const Location& edit);

// Whether the jobs are all the rows of their definitions.
bool AreWhole(std::span<const plan::Job* const> jobs);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_JOBS_H_
