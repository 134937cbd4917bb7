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

// False if the value of a called workflow's input changes no job and cannot fail the run. `passed`
// is null if the input is left to its default.
bool Matters(const Input& input, const Binding* passed);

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
