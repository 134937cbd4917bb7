#ifndef MUSTER_LIB_CHECKS_SYMPTOMS_H_
#define MUSTER_LIB_CHECKS_SYMPTOMS_H_

#include <vector>

#include "lib/checks/sink.h"
#include "lib/checks/written_jobs.h"

namespace muster::checks {

// One cause is told once: that a job never runs becomes part of the warning about what is wrong in
// its `if`, where there is one.
void FoldSymptoms(const WrittenJobs& jobs, std::vector<Finding>& findings);

// Keeps the first of the findings that one file repeats from job to job. They must be in order.
void FoldRepeats(std::vector<Finding>& findings);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_SYMPTOMS_H_
