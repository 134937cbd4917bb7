// Works out which values of a matrix were swapped, dropped or added, from the rows that came and
// went.

#ifndef MUSTER_LIB_DIFF_VALUES_H_
#define MUSTER_LIB_DIFF_VALUES_H_

#include <string>
#include <utility>
#include <vector>

#include "lib/diff/pairing.h"
#include "lib/plan/job.h"

namespace muster::diff {

struct ValueEdit {
  auto operator<=>(const ValueEdit&) const = default;

  std::string axis;  // Such as "python", or "target.os" within an object.
  std::vector<std::string> lost;
  std::vector<std::string> gained;
  bool is_swap = false;    // Each row that went has a new one that is otherwise the same.
  plan::Coordinates with;  // The other values that all these rows share, but the other rows do not.
};

// The rows of one job in one scenario, on each side.
struct Rows {
  Jobs before;
  Jobs after;
};

struct EditedRows {
  ValueEdit edit;
  Rows rows;
  std::vector<std::pair<const plan::Job*, const plan::Job*>> swapped;
};

// Returns the fewest edits that explain the `unpaired` rows, and leaves in `unpaired` those that no
// value explains. `all` has every row of the job.
std::vector<EditedRows> ExplainByValues(const Rows& all, Rows& unpaired);

// Returns the `rows` that differ from each of the `others` in more than their value on `axis`.
Jobs WithoutPartner(Jobs rows, const Jobs& others, const std::string& axis);

// Returns the values that identify a row, with objects taken apart.
plan::Coordinates CellsOf(const plan::Job& job);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_VALUES_H_
