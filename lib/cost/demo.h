// A synthetic project with four weeks of synthetic history, for `cost --demo`.

#ifndef MUSTER_LIB_COST_DEMO_H_
#define MUSTER_LIB_COST_DEMO_H_

#include <span>

#include "absl/status/status.h"
#include "lib/base/file_tree.h"
#include "lib/history/records.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// The cut that the demo proposes unless another is asked for.
inline constexpr double kDemoCutPercent = 30;

MemoryTree::Files DemoFiles();

// `plans` must be made from DemoFiles().
absl::Status AddDemoHistory(std::span<const plan::Plan> plans, history::Sink& sink);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_DEMO_H_
