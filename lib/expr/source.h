#ifndef MUSTER_LIB_EXPR_SOURCE_H_
#define MUSTER_LIB_EXPR_SOURCE_H_

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lib/base/source.h"

namespace muster::expr {

// What a step's output is computed from, such as a script: a name for people, and a digest. What
// follows a line break in a name only keeps it apart from others.
using Ingredients = std::map<std::string, size_t>;

// Something that Muster cannot know from the files, such as a step's output.
struct Source {
  std::string name;
  std::string hint;  // How the user can settle it.
  Location location;
  // The steps and files that compute it, so that an edit to them shows. Null if no step does.
  std::shared_ptr<const Ingredients> ingredients;
};

using Sources = std::vector<std::shared_ptr<const Source>>;

// Adds those whose names are new.
void MergeSources(Sources& sources, const Sources& more);

// Equal, within one process, for sources that nothing tells apart.
size_t Fingerprint(const Sources& sources);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_SOURCE_H_
