#ifndef MUSTER_LIB_STEPS_LISTED_PATTERNS_H_
#define MUSTER_LIB_STEPS_LISTED_PATTERNS_H_

#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/glob/picomatch.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// The patterns of one filter of a step that filters changed files.
struct ListedPatterns {
  std::string name;  // Empty for the plain list of changed-files.
  Location location;
  std::vector<glob::Picomatch> globs;
  bool any_is_enough = false;  // A negated one then adds all other files, and excludes none.
};

// Empty for any other step, and for filters that cannot be told from the files.
std::vector<ListedPatterns> PatternsOf(const workflow::Step& step, Workspace& workspace);

// The line that holds a filter's pattern, or else the filter's own.
Location PlaceOf(const glob::Picomatch& glob, const ListedPatterns& filter);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_LISTED_PATTERNS_H_
