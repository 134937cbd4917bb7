#ifndef MUSTER_LIB_CHECKS_BASELINE_H_
#define MUSTER_LIB_CHECKS_BASELINE_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "lib/base/source.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/findings.h"

namespace muster::checks {

// A baseline lists findings to be tolerated, by check, file and subject. Each entry excuses one
// finding, and has its message only for readers.
inline constexpr int kBaselineVersion = 2;

std::string WriteBaseline(std::span<const Finding> findings);

// Takes the findings that it lists out of `findings`.
absl::Status ApplyBaseline(const SourceFile& baseline, Findings& findings);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_BASELINE_H_
