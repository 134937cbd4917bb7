#ifndef MUSTER_LIB_COST_BILLING_OVERLAP_H_
#define MUSTER_LIB_COST_BILLING_OVERLAP_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/history/usage_report.h"

namespace muster::cost {

// Removes the charges that another report has too, and returns their minutes. Of two reports, the
// one that says more is kept. Fails if they disagree. Every charge must have its day.
absl::StatusOr<double> DropOverlap(std::vector<history::Charge>& charges);

// How many charges are the same in every way as an earlier one of their report.
int64_t CountRepeatedRows(std::span<const history::Charge> charges);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_BILLING_OVERLAP_H_
