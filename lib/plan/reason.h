#ifndef MUSTER_LIB_PLAN_REASON_H_
#define MUSTER_LIB_PLAN_REASON_H_

#include <string>

#include "lib/base/source.h"

namespace muster::plan {

// One step of the answer to "why does this run?", or "why not?".
struct Reason {
  std::string text;
  Location location;

  // What the author of a catalog rule gave as its reason, issue and expiry.
  std::string note;
};

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_REASON_H_
