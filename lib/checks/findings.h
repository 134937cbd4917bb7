#ifndef MUSTER_LIB_CHECKS_FINDINGS_H_
#define MUSTER_LIB_CHECKS_FINDINGS_H_

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"

namespace muster::checks {

// One cause is told once: that a job never runs becomes part of the warning about what is wrong in
// its `if`, where there is one.
void FoldSymptoms(const WrittenJobs& jobs, std::vector<Finding>& findings);

// Keeps the first of the findings that one file repeats from job to job. They must be in order.
void FoldRepeats(std::vector<Finding>& findings);

// What the errors in workflow files mean for other findings. Checks see such a file with unknowns
// in place of its broken parts, and need not know of them.

// Whether a finding may be no more than an effect of an error in its file.
bool MayFollowFromErrors(const CheckContext& context, const Finding& finding);

// Whether a check may have missed something in a file, because of errors or of files that were left
// out. `file` is a path or a workflow's base name, and an empty one stands for all.
bool MayHaveMissed(const CheckContext& context, std::string_view check, std::string_view file);

struct Findings {
  int64_t CountOf(Severity severity) const {
    return std::ranges::count(open, severity, &Finding::severity);
  }

  std::vector<Finding> open;  // By file and line.
  int waived = 0;
  int in_baseline = 0;
  int left_baseline = 0;  // Entries of the baseline that are no longer found.
};

// Runs every check and applies the catalog's waivers and the comments that ignore a finding.
Findings RunChecks(CheckContext& context);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_FINDINGS_H_
