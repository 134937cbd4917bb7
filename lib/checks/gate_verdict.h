#ifndef MUSTER_LIB_CHECKS_GATE_VERDICT_H_
#define MUSTER_LIB_CHECKS_GATE_VERDICT_H_

#include <cstddef>

#include "lib/checks/written_jobs.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {

// A gate sums up the jobs before it. This tells what it does when one of them fails.

enum class GateVerdict { kSkipped, kPasses, kMayFail };

// Whether its steps test how its needs ended, in order to fail.
bool TestsItsNeeds(const WrittenJob& gate);

// `failing` is a position in the workflow's jobs. All others succeed, or are skipped for it.
GateVerdict VerdictIfFails(const WrittenJob& gate, size_t failing);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_GATE_VERDICT_H_
