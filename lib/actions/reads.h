#ifndef MUSTER_LIB_ACTIONS_READS_H_
#define MUSTER_LIB_ACTIONS_READS_H_

#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/actions/template.h"
#include "lib/actions/workflow.h"

namespace muster::actions {

// Names that lead into the contexts, in lower case, such as {"github", "event_name"}.
using Path = std::vector<std::string>;
using Paths = std::set<Path>;

Paths PathsRead(const Template& part);

// False only if it can be evaluated in any scope, short of the limit on the size of text.
bool MayFail(const Template& part);

// Sets `shapes_jobs` on the inputs of a workflow that can be called.
void MarkShapingInputs(Workflow& workflow);

// One for each input that the callee declares.
std::vector<Argument> ArgumentsOf(const Call& call, const Trigger& declared);

// All that the rows and outputs of a job, and of what it calls, take from a scenario.
struct Reads {
  Paths paths;
  bool failures = false;  // A called job asks how others ended, which an open scenario leaves open.
};

class RowReads {
 public:
  Reads Of(const Job& job);

 private:
  void CollectCall(const Call& call, Reads& reads);
  const Reads& OfCallee(const Workflow& callee);

  absl::flat_hash_map<const Workflow*, Reads> of_callees_;  // Of `github` and `vars` alone.
};

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_READS_H_
