#ifndef MUSTER_LIB_CHECKS_BASELINE_V1_H_
#define MUSTER_LIB_CHECKS_BASELINE_V1_H_

#include <span>
#include <string>
#include <vector>

#include "lib/checks/sink.h"

namespace muster::checks {

// Version 1 of the baseline has no subjects, only messages in the words of release 0.1.
struct V1Entry {
  std::string check;
  std::string file;
  std::string message;
};

// Removes at most one finding for each entry: one with that message, or else one that is about what
// the message names.
void RemoveExcused(std::span<const V1Entry> entries, std::vector<Finding>& findings);

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_BASELINE_V1_H_
