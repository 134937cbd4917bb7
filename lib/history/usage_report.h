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
  int report = 0;                      // Counts from 0 in a file, which may hold several.
  absl::StatusOr<absl::CivilDay> day;  // Only some uses need it.

  // What the row is a sum over. Each is empty if the report does not say.
  std::string owner;
  std::string repository;  // Without its owner.
  std::string workflow;
  std::string sku;  // The old forms have other names for them, which are left out.
  std::string user;
  std::string cost_center;

  double minutes = 0;
  double gross_usd = 0;
  std::optional<double> net_usd;  // The old forms do not say what was free.
};

// Reads the detailed, the summarised or an old form, as GitHub or a spreadsheet saves it. Fails if
// it has no minutes of Actions, or a row of Actions in a unit that is not known.
absl::StatusOr<std::vector<Charge>> ReadUsageReport(const SourceFile& file);

}  // namespace muster::history

#endif  // MUSTER_LIB_HISTORY_USAGE_REPORT_H_
