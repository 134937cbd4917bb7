#ifndef MUSTER_LIB_DIFF_OMISSIONS_H_
#define MUSTER_LIB_DIFF_OMISSIONS_H_

#include <string>
#include <vector>

#include "lib/base/diagnostics.h"
#include "lib/base/groups.h"
#include "lib/planner/project.h"

namespace muster::diff {

// A workflow that is left out on both sides, since one of them could not be evaluated.
struct Omission {
  std::string workflow;
  bool at_head = false;
  Diagnostic cause;
  std::vector<std::string> scenarios;  // Empty for all, if it does not load.
};

// Keeps a broken workflow from reading as one whose jobs were all removed, or all added.
class Omitter {
 public:
  Omitter(const planner::Project& base, const planner::Project& head);

  // Takes out of one scenario's plans the workflows that do not load on a side, and those whose run
  // the change makes fail. Returns those that would have started here.
  std::vector<std::string> Omit(planner::Plan& before, planner::Plan& after);

  std::vector<Omission> omissions() const;

 private:
  OrderedMap<std::string, Omission> unloadable_;
  OrderedMap<std::string, Omission> failing_;
};

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_OMISSIONS_H_
