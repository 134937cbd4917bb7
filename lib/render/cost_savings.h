#ifndef MUSTER_LIB_RENDER_COST_SAVINGS_H_
#define MUSTER_LIB_RENDER_COST_SAVINGS_H_

#include <cstddef>
#include <span>

#include "lib/cost/report.h"
#include "lib/cost/savings.h"
#include "lib/cost/unserved.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

// What to change, and what the records cannot show.
Section SavingsSection(const cost::Report& report, size_t most);
Section NeverStartingSection(std::span<const cost::Unserved> all);

// Adds `savings`, `savings_unknown` and `never_starting`.
void SetSavings(const cost::Report& report, Json& json);

// "unit sometimes hangs", "ci.yml tests commits twice" and so on.
Line SavingTitle(const cost::Saving& saving);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_SAVINGS_H_
