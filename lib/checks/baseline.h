// Writes and applies baselines: files that list known findings, so that only new ones are reported.

#ifndef MUSTER_LIB_CHECKS_BASELINE_H_
#define MUSTER_LIB_CHECKS_BASELINE_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "lib/base/source.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/findings.h"

namespace muster::checks {

// Each entry excuses one finding by its check, file and subject. Its message is only for readers.
inline constexpr int kBaselineVersion = 2;

std::string WriteBaseline(std::span<const Finding> findings);

// Removes the findings that the baseline lists from `findings`, and counts them there.
absl::Status ApplyBaseline(const SourceFile& baseline, Findings& findings);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_BASELINE_H_
