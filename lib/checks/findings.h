// Runs all checks and decides which of their findings to show. It drops those that are silenced or
// may only follow from an error, and merges those that have one cause.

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

// Merges equal warnings or notes at several places into the first. `findings` must be sorted.
void FoldRepeats(std::vector<Finding>& findings);

// Returns whether a finding may only be an effect of an error in its file. Checks see such a file
// with unknowns in place of its broken parts, so they need not handle errors themselves.
bool MayFollowFromErrors(const CheckContext& context, const Finding& finding);

// Returns whether a check may have missed something in a file, because of errors or because files
// were left out. `file` is a path or a workflow's base name; an empty one means any file.
bool MayHaveMissed(const CheckContext& context, std::string_view check, std::string_view file);

struct Findings {
  int64_t CountOf(Severity severity) const {
    return std::ranges::count(open, severity, &Finding::severity);
  }

  std::vector<Finding> open;  // Sorted by file and line.
  // Fixes are applied place by place, so these are counted before repeats are folded.
  int safe_fixes = 0;
  int unsafe_fixes = 0;
  int waived = 0;
  int in_baseline = 0;
  int left_baseline = 0;  // Entries of the baseline that are no longer found.
};

// Runs every check and applies the catalog's waivers and the comments that ignore a finding.
Findings RunChecks(CheckContext& context);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_FINDINGS_H_
