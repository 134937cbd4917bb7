#ifndef MUSTER_LIB_PLAN_LIMITS_H_
#define MUSTER_LIB_PLAN_LIMITS_H_

namespace muster::plan {

// GitHub refuses a matrix of more jobs than this.
inline constexpr int kMaxMatrixJobs = 256;

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_LIMITS_H_
