#ifndef MUSTER_LIB_PLAN_SETTINGS_H_
#define MUSTER_LIB_PLAN_SETTINGS_H_

#include <string>
#include <string_view>
#include <vector>

#include "lib/base/source.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::plan {

// One thing about how a job runs, beside its runner and its timeout.
struct Setting {
  std::string name;
  std::string value;    // The same for all spellings of it.
  std::string written;  // If the value differs between scenarios or rows by its expressions.
  Location location;
  std::string_view usual;  // Its default, if it has one.
};

// Those that a job and the calls above it set to something else than the default.
std::vector<Setting> SettingsOf(const Job& job);

std::vector<Setting> SettingsOf(const Run& run);

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_SETTINGS_H_
