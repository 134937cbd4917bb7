// What came of the fixes that `validate --fix` tried.

#ifndef MUSTER_LIB_EDIT_FIX_OUTCOME_H_
#define MUSTER_LIB_EDIT_FIX_OUTCOME_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "lib/checks/finding_list.h"
#include "lib/diff/report.h"

namespace muster::edit {

struct FixOutcome {
  checks::Finding finding;
  std::string place;  // Its file and line, before any fix.
  absl::Status refusal;
  std::shared_ptr<const diff::Report> effect;  // Null if it was refused, or its file did not load.
};

struct FixOutcomes {
  std::vector<FixOutcome> applied;
  std::vector<FixOutcome> refused;
  int unsafe = 0;  // How many more --unsafe-fixes would try.
};

}  // namespace muster::edit

#endif  // MUSTER_LIB_EDIT_FIX_OUTCOME_H_
