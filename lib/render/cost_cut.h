// Renders the proposal to take jobs off pull requests, and the jobs that could go.

#ifndef MUSTER_LIB_RENDER_COST_CUT_H_
#define MUSTER_LIB_RENDER_COST_CUT_H_

#include <cstddef>

#include "lib/cost/cut.h"
#include "lib/cost/report.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

// Returns the proposal, or else the costly jobs that never failed alone, or else nothing.
Document CutDocument(const cost::Report& report, size_t most);

// Adds `never_fails_alone`, and `cut` if one was asked for.
void SetCuts(const cost::Cuts& cuts, Json& json);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_CUT_H_
