// Reads the CSV usage reports that GitHub's billing pages export.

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
  std::string place;                   // FILE:LINE
  int report = 0;                      // Its report's index in the file, which may hold several.
  absl::StatusOr<absl::CivilDay> day;  // A bad date is an error only if it is needed.

  // The columns that the report groups by. Each is empty if the report lacks it.
  std::string owner;
  std::string repository;  // Without its owner.
  std::string workflow;
  std::string sku;  // Empty for the old formats, which name SKUs differently.
  std::string user;
  std::string cost_center;

  double minutes = 0;
  double gross_usd = 0;
  std::optional<double> net_usd;  // The old forms do not say what was free.
};

// Reads the detailed, the summarised or an old format, as GitHub or a spreadsheet saves it. Fails
// if it has no Actions minutes, or an Actions row in an unknown unit.
absl::StatusOr<std::vector<Charge>> ReadUsageReport(const SourceFile& file);

}  // namespace muster::history

#endif  // MUSTER_LIB_HISTORY_USAGE_REPORT_H_
