#ifndef MUSTER_LIB_CHECKS_REACH_H_
#define MUSTER_LIB_CHECKS_REACH_H_

#include "absl/container/flat_hash_map.h"
#include "lib/actions/workflow.h"
#include "lib/checks/subject.h"

namespace muster::checks {

// For each job that evaluation comes by, whether any occasion can run it.
absl::flat_hash_map<const actions::Job*, bool> FindReach(const Subject& subject);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_REACH_H_
