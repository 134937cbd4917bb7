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

// False only if it can be evaluated in any scope.
bool MayFail(const Template& part);

// Sets `shapes_jobs` on the inputs of a workflow that can be called.
void MarkShapingInputs(Workflow& workflow);

// One for each input that the callee declares.
std::vector<Argument> ArgumentsOf(const Call& call, const Trigger& declared);

// Finds all that the rows and outputs of a job, and of what it calls, take from the contexts.
class RowReads {
 public:
  Paths Of(const Job& job);

 private:
  void CollectCall(const Call& call, Paths& paths);

  absl::flat_hash_map<const Workflow*, Paths> of_callees_;  // Their `github` and `vars`.
};

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_READS_H_
