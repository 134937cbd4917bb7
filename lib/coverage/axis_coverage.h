// Finds which matrix values are still tested after some jobs are removed.

#ifndef MUSTER_LIB_COVERAGE_AXIS_COVERAGE_H_
#define MUSTER_LIB_COVERAGE_AXIS_COVERAGE_H_

#include <span>
#include <string>
#include <vector>

#include "lib/plan/job.h"

namespace muster::coverage {

// Some jobs of one scenario.
struct ScenarioJobs {
  std::string scenario;
  std::vector<const plan::Job*> jobs;
  bool open = false;  // An open scenario counts only if no ordinary one has the value.
};

// What still tests some values of an axis, after jobs with those values were removed.
struct Remainder {
  enum class Kind {
    kNothing,
    kUnknown,    // No known job, but an unknown matrix may have the values.
    kElsewhere,  // Jobs in other scenarios only; `cover` names those.
    kPartners,   // Jobs in the same scenarios; `cover` has their values on another axis.
    kJobs,       // The same, where no other axis tells them apart; `cover` names the jobs.
  };

  Kind kind = Kind::kNothing;
  std::string axis;
  std::vector<std::string> values;
  std::vector<std::string> cover;
};

// Returns what the `remaining` jobs still cover of each axis value of the `lost` ones, the worst
// loss first. Values that only choose a runner or a timeout are ignored.
std::vector<Remainder> FindRemainders(std::span<const ScenarioJobs> lost,
                                      std::span<const ScenarioJobs> remaining);

}  // namespace muster::coverage

#endif  // MUSTER_LIB_COVERAGE_AXIS_COVERAGE_H_
