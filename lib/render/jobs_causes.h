// Sums up the jobs of a plan: how many run, what the others depend on, and which flag would tell.

#ifndef MUSTER_LIB_RENDER_JOBS_CAUSES_H_
#define MUSTER_LIB_RENDER_JOBS_CAUSES_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/render/document.h"

namespace muster::render {

// Names what these jobs depend on. Unknowns that one flag settles share a name.
std::vector<std::string> CausesOf(std::span<const plan::Job* const> jobs);

// Returns "158 jobs run, and 42 more if vars.GPU is 'true'", if one condition decides all the rest.
std::optional<Line> WithOneCondition(const plan::Plan& plan);

// Counts the jobs that depend on unknowns by cause, unless one job or one condition is all there
// is.
Document CausesDocument(const plan::Plan& plan, size_t most);

struct BestFlag {
  std::string flag;  // With a placeholder for its value, if it takes one.
  int jobs = 0;      // How many jobs depend on what it gives.
  bool is_only = false;
};

// Returns the flag that would settle the most jobs. With `fetched`, --fetch-remotes has been tried.
std::optional<BestFlag> FindBestFlag(std::span<const plan::Plan> plans, bool fetched);

Line BestFlagLine(const BestFlag& best);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_JOBS_CAUSES_H_
