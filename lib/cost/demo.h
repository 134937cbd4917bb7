#ifndef MUSTER_LIB_COST_DEMO_H_
#define MUSTER_LIB_COST_DEMO_H_

#include <span>

#include "absl/status/status.h"
#include "lib/base/file_tree.h"
#include "lib/history/records.h"
#include "lib/plan/plan.h"

namespace muster::cost {

// A made-up project and four made-up weeks of its history, to show what a report is like.
MemoryTree::Files DemoFiles();

// `plans` must be of those files.
absl::Status AddDemoHistory(std::span<const plan::Plan> plans, history::Sink& sink);

}  // namespace muster::cost

#endif  // MUSTER_LIB_COST_DEMO_H_
