// Renders what a change does to the other repositories that call its workflows.

#ifndef MUSTER_LIB_RENDER_DIFF_CALLERS_H_
#define MUSTER_LIB_RENDER_DIFF_CALLERS_H_

#include <span>
#include <vector>

#include "lib/diff/groups.h"
#include "lib/diff/report.h"
#include "lib/render/diff_phrases.h"
#include "lib/render/document.h"

namespace muster::render {

// Returns a line for each of the repository's own groups, and one for each effect on callers, with
// those that it hits. The callers stand in for the scenario of any call from elsewhere.
Statements EffectStatements(std::vector<diff::Group> own, std::span<const diff::Caller> callers);

// Names the callers that no other line does.
Items UnaffectedCallerItems(std::span<const diff::Caller> callers);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_DIFF_CALLERS_H_
