#ifndef MUSTER_LIB_PLAN_LIMITS_H_
#define MUSTER_LIB_PLAN_LIMITS_H_

#include <cstdint>

namespace muster::plan {

// GitHub refuses a matrix of more jobs than this.
inline constexpr int kMaxMatrixJobs = 256;

inline constexpr int kDefaultTimeoutMinutes = 360;

// Muster's own. Nested matrices multiply, and so do scenarios and jobs.
inline constexpr int kMaxJobsPerRun = 100'000;
inline constexpr int kMaxJobsPerFile = 2000;
inline constexpr int64_t kMaxJobsListed = 5'000'000;   // Over all plans.
inline constexpr int64_t kMaxJobsEvaluated = 500'000;  // Those of them that are not shared.

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_LIMITS_H_
