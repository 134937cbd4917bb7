#ifndef MUSTER_LIB_RENDER_COST_ADVICE_H_
#define MUSTER_LIB_RENDER_COST_ADVICE_H_

#include "lib/cost/report.h"
#include "lib/render/document.h"

namespace muster::render {

// The jobs that never finish, each with its evidence and what to do about it.
Section NeverFinishingSection(const cost::Report& report);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_ADVICE_H_
