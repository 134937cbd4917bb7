#ifndef MUSTER_LIB_ACTIONS_READS_H_
#define MUSTER_LIB_ACTIONS_READS_H_

#include <optional>
#include <set>
#include <string>

#include "lib/actions/template.h"
#include "lib/actions/workflow.h"

namespace muster::actions {

// Paths into the contexts, such as "github.event_name".
using Paths = std::set<std::string>;

Paths PathsRead(const Template& part);

// All that the rows of a job, and of what it calls, take from outside. Inputs that only steps read
// are left out. Nothing if there may be more to it: outputs, which the catalog can assume.
std::optional<Paths> PathsBehindRows(const Job& job);

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_READS_H_
