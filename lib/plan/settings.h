// Lists how a job or a run is set up, apart from its runner and timeout, for comparison.

#ifndef MUSTER_LIB_PLAN_SETTINGS_H_
#define MUSTER_LIB_PLAN_SETTINGS_H_

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::plan {

struct Setting {
  std::string name;
  std::string value;    // The same for all spellings of it.
  std::string written;  // The text before evaluation, if expressions can vary the value.
  Location location;
  std::string_view usual;  // Its default, if it has one.
  expr::Value unknown;     // The value if it is not known, whose names may differ in case.
};

// Returns the settings that differ from their defaults. A job's include those of its callers.
std::vector<Setting> SettingsOf(const Job& job);

std::vector<Setting> SettingsOf(const Run& run);

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_SETTINGS_H_
