#ifndef MUSTER_LIB_RENDER_COST_WAITS_H_
#define MUSTER_LIB_RENDER_COST_WAITS_H_

#include <cstddef>
#include <span>
#include <string>

#include "lib/cost/waits.h"
#include "lib/render/document.h"
#include "lib/render/json.h"

namespace muster::render {

// "ci.yml on push"
std::string WaitTitle(const cost::Wait& wait);

Section WaitsSection(std::span<const cost::Wait> all, size_t most);
Json WaitJson(const cost::Wait& wait);

}  // namespace muster::render

#endif  // MUSTER_LIB_RENDER_COST_WAITS_H_
