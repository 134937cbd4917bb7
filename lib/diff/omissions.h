// Leaves out of a comparison the workflows that cannot be evaluated on one side.

#ifndef MUSTER_LIB_DIFF_OMISSIONS_H_
#define MUSTER_LIB_DIFF_OMISSIONS_H_

#include <string>
#include <vector>

#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/plan/plan.h"

namespace muster::diff {

// A workflow that is left out on both sides, because it could not be evaluated on one.
struct Omission {
  enum class Kind {
    kWouldNotStart,   // It does not load, or is refused, after the change.
    kWouldFail,       // It would fail in some scenarios.
    kDidNotLoad,      // It did not load before the change, which repairs or removes it.
    kBrokenAsBefore,  // It was already broken, so the change is not the cause.
  };

  Kind kind = Kind::kWouldNotStart;
  std::string workflow;
  Diagnostic cause;
  std::vector<std::string> scenarios;  // The scenarios in which it would fail.
};

// Keeps a broken workflow from looking as if all its jobs were removed or added.
class Omitter {
 public:
  // Removes from one scenario's plans the workflows that do not load on one side, or that the
  // change makes fail. Returns those of them that this scenario would have started.
  std::vector<std::string> Omit(plan::Plan& before, plan::Plan& after);

  // Returns the omissions, the most serious first.
  std::vector<Omission> omissions() const;

  // Notes the files that GitHub refuses on either side.
  void NoteBroken(const plan::Plan& before, const plan::Plan& after);

 private:
  OrderedMap<std::string, Omission> omissions_;
};

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_OMISSIONS_H_
