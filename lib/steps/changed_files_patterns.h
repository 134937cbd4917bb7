// Reads and applies the patterns of tj-actions/changed-files.

#ifndef MUSTER_LIB_STEPS_CHANGED_FILES_PATTERNS_H_
#define MUSTER_LIB_STEPS_CHANGED_FILES_PATTERNS_H_

#include <optional>
#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/glob/picomatch.h"
#include "lib/steps/actions.h"

namespace muster::steps {

// The patterns apply in order: a plain one adds or restores files, and a negated one removes them.
// If there is no plain one, all files are selected at the start.
struct PatternList {
  // Returns the selected files, ordered by the pattern that first added each.
  std::vector<std::string> Select(const std::vector<std::string>& files) const;

  // Returns each plain pattern with the negated ones after it. A file must satisfy one such group.
  std::vector<std::string> Ways() const;

  std::string name;  // Its key, or empty for the plain list.
  Location location;
  std::vector<glob::Picomatch> globs;
};

struct PatternRules {
  bool negations_first = false;
  bool rewrites = true;        // A trailing `/` gains `**`, and a lone `**` moves to the front.
  bool appends_to_key = true;  // If false, a repeated key replaces its list.
};

// Returns the lists that get outputs, or nullopt if some part is unknown or not modelled.
std::optional<std::vector<PatternList>> ReadPatternLists(const ActionCall& call,
                                                         const PatternRules& rules);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_CHANGED_FILES_PATTERNS_H_
