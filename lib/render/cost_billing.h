// Renders GitHub's usage report, and its comparison with the history.

#ifndef MUSTER_LIB_RENDER_COST_BILLING_H_
#define MUSTER_LIB_RENDER_COST_BILLING_H_

#include <cstddef>

#include "lib/cost/billing.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

Section BilledSection(const cost::Billed& billed, bool has_history, size_t most_rows);
Json BilledJson(const cost::Billed& billed);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_BILLING_H_
