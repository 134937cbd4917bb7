// Renders the cost report's advice: jobs that never finish or start, savings, and waiting times.

#ifndef MUSTER_LIB_RENDER_COST_SAVINGS_H_
#define MUSTER_LIB_RENDER_COST_SAVINGS_H_

#include <cstddef>
#include <span>
#include <string>

#include "lib/cost/attempts.h"
#include "lib/cost/report.h"
#include "lib/cost/savings.h"
#include "lib/cost/timeouts.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

// Says how often a job was killed, what that wastes, and how it is known.
Items NeverFinishingFacts(const cost::Report& report, const cost::NeverFinishingJob& stuck);

Section NeverFinishingSection(const cost::Report& report);

// Lists what to change, and which savings the records cannot show.
Section SavingsSection(const cost::Report& report, size_t most);
Section NeverStartingSection(const cost::Report& report);

// Adds `savings`, `savings_unknown` and `never_starting`.
void SetSavings(const cost::Report& report, Json& json);

// Returns a title such as "unit sometimes hangs" or "ci.yml tests commits twice".
Line SavingTitle(const cost::Saving& saving);

std::string WaitTitle(const cost::Wait& wait);

Section WaitsSection(std::span<const cost::Wait> all, size_t most);
Json WaitJson(const cost::Wait& wait);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_SAVINGS_H_
