#ifndef MUSTER_LIB_EXPR_SOURCE_H_
#define MUSTER_LIB_EXPR_SOURCE_H_

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/source.h"

namespace muster::expr {

// What a step's output is computed from, such as a script: a name for people, and a digest. What
// follows a line break in a name only keeps it apart from others.
using Ingredients = std::map<std::string, size_t>;

// Why a run of steps is not believed.
struct Doubt {
  std::string why;
  std::string log;  // The end of what the step printed.
};

// The last step that an output rests on.
struct DecidingStep {
  std::string title;
  Location location;
  std::optional<Doubt> doubt;  // Absent if it was not tried, but could be.
};

// Something that Muster cannot know from the files, such as a step's output.
struct Source {
  std::string name;
  std::string hint;  // How the user can settle it.
  Location location;
  // The steps and files that compute it, so that an edit to them shows. Null if no step does.
  std::shared_ptr<const Ingredients> ingredients;
  std::shared_ptr<const DecidingStep> step;  // Null if --run-steps has no bearing on it.
};

using Sources = std::vector<std::shared_ptr<const Source>>;

// Adds those whose names are new.
void MergeSources(Sources& sources, const Sources& more);

// Equal, within one process, for sources that nothing tells apart.
size_t Fingerprint(const Sources& sources);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_SOURCE_H_
