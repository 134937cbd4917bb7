#ifndef MUSTER_LIB_DIFF_OMISSIONS_H_
#define MUSTER_LIB_DIFF_OMISSIONS_H_

#include <string>
#include <vector>

#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/plan/plan.h"

namespace muster::diff {

// A workflow that is left out on both sides, since one of them could not be evaluated.
struct Omission {
  enum class Kind {
    kWouldNotStart,   // It does not load, or is refused, after the change.
    kWouldFail,       // In some scenarios.
    kDidNotLoad,      // Before the change.
    kBrokenAsBefore,  // This alone is none of the change's doing.
  };

  Kind kind = Kind::kWouldNotStart;
  std::string workflow;
  Diagnostic cause;
  std::vector<std::string> scenarios;  // Those in which it would fail.
};

// Keeps a broken workflow from reading as one whose jobs were all removed, or all added.
class Omitter {
 public:
  // Takes out of one scenario's plans the workflows that do not load on a side, and those whose run
  // the change makes fail. Returns those that would have started here.
  std::vector<std::string> Omit(plan::Plan& before, plan::Plan& after);

  // The worst first.
  std::vector<Omission> omissions() const;

 private:
  void NoteBroken(const plan::Plan& before, const plan::Plan& after);

  OrderedMap<std::string, Omission> omissions_;
};

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_OMISSIONS_H_
