#include "lib/cost/narrow.h"

#include <span>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "lib/history/history.h"
#include "lib/plan/plan.h"

namespace muster::cost {

void KeepWorkflows(std::span<const plan::Plan> plans, history::History& history) {
  absl::flat_hash_set<std::string_view> kept;
  for (const plan::Plan& plan : plans) {
    for (const plan::Run& run : plan.runs) kept.insert({run.workflow, run.name});
  }
  std::erase_if(history.jobs, [&](const history::PastJob& job) {
    const history::PastRun* run = history.RunOf(job);
    return !kept.contains(
        history.texts[run != nullptr && run->path != 0 ? run->path : job.workflow]);
  });
}

}  // namespace muster::cost
