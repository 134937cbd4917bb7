#ifndef MUSTER_LIB_STEPS_CHANGED_FILES_PATTERNS_H_
#define MUSTER_LIB_STEPS_CHANGED_FILES_PATTERNS_H_

#include <optional>
#include <string>
#include <vector>

#include "lib/base/source.h"
#include "lib/glob/picomatch.h"
#include "lib/steps/actions.h"

namespace muster::steps {

// Patterns of tj-actions/changed-files, which apply in order: a plain one adds or restores files,
// and a negated one removes them. Without a plain one, all files start in.
struct PatternList {
  // In the order in which they were first added.
  std::vector<std::string> Select(const std::vector<std::string>& files) const;

  // Each plain pattern with the negated ones after it. A file is selected if it matches all of one.
  std::vector<std::string> Ways() const;

  std::string name;  // Its key, or empty for the plain list.
  Location location;
  std::vector<glob::Picomatch> globs;
};

struct PatternRules {
  bool negations_first = false;
  bool rewrites = true;        // A trailing `/` gains `**`, and a lone `**` moves to the front.
  bool appends_to_key = true;  // Or else a repeated key replaces its list.
};

// The lists that get outputs, or nothing if some part is unknown or not modelled.
std::optional<std::vector<PatternList>> ReadPatternLists(const ActionCall& call,
                                                         const PatternRules& rules);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_CHANGED_FILES_PATTERNS_H_
