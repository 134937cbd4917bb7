#ifndef MUSTER_LIB_HISTORY_USAGE_REPORT_H_
#define MUSTER_LIB_HISTORY_USAGE_REPORT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "lib/base/source.h"

namespace muster::history {

// One row of GitHub's usage report: a sum of Actions minutes, never a job.
struct Charge {
  absl::StatusOr<absl::CivilDay> day;  // Only some uses need it.
  std::string repository;              // Without its owner.
  std::string workflow;                // Empty in a summarised report.
  double minutes = 0;
  double gross_usd = 0;
  std::optional<double> net_usd;  // The old form does not say what was free.
};

// Reads the detailed, the summarised or the old form, as GitHub or a spreadsheet saves it.
absl::StatusOr<std::vector<Charge>> ReadUsageReport(const SourceFile& file);

}  // namespace muster::history

#endif  // MUSTER_LIB_HISTORY_USAGE_REPORT_H_
