// Decides which job after a change is the same job as one before it.

#ifndef MUSTER_LIB_DIFF_PAIRING_H_
#define MUSTER_LIB_DIFF_PAIRING_H_

#include <string>
#include <vector>

#include "lib/diff/matcher.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"

namespace muster::diff {

using Jobs = std::vector<const plan::Job*>;

using Pairing = Matcher<const plan::Job*>::Result;

// Pairs the jobs of one scenario by identity. Rows that are written out in full have no key, so
// they pair by equality and then by a unique best match. What is left pairs by check name, or by
// the axes that both sides have. Swapping the sides swaps the result.
Pairing PairJobs(const Jobs& before, const Jobs& after);

// Appends a value of a row under its path, or for an object each of its members.
void Flatten(const std::string& path, const expr::Value& value, plan::Coordinates& cells);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_PAIRING_H_
