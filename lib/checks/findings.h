#ifndef MUSTER_LIB_CHECKS_FINDINGS_H_
#define MUSTER_LIB_CHECKS_FINDINGS_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"

namespace muster::checks {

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
Findings RunChecks(Inspection& inspection);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_FINDINGS_H_
