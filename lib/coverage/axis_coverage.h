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
  bool open = false;  // It counts only where no ordinary scenario has the value.
};

// What is left for some values of an axis, after they lost jobs.
struct Remainder {
  enum class Kind {
    kNothing,
    kUnknown,    // Nothing that is known, but a matrix that is not known may have them.
    kElsewhere,  // Jobs in other scenarios only; `cover` names those.
    kPartners,   // Jobs in the same scenarios; `cover` has their values on another axis.
    kJobs,       // The same, where no other axis tells them apart; `cover` names the jobs.
  };

  Kind kind = Kind::kNothing;
  std::string axis;
  std::vector<std::string> values;
  std::vector<std::string> cover;
};

// Judges each axis value of the `lost` jobs by the `remaining` ones, the worst news first. Values
// that only pick a runner or a timeout are not coverage.
std::vector<Remainder> FindRemainders(std::span<const ScenarioJobs> lost,
                                      std::span<const ScenarioJobs> remaining);

}  // namespace muster::coverage

#endif  // MUSTER_LIB_COVERAGE_AXIS_COVERAGE_H_
