#include "lib/workflow/workflow.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "absl/container/flat_hash_set.h"

namespace muster::workflow {

std::vector<size_t> Workflow::AncestorsOf(const JobSpec& job) const {
  std::vector<size_t> ancestors = job.needs;
  absl::flat_hash_set<size_t> seen(ancestors.begin(), ancestors.end());
  for (size_t next = 0; next < ancestors.size(); ++next) {
    for (const size_t need : jobs[ancestors[next]].needs) {
      if (seen.insert(need).second) ancestors.push_back(need);
    }
  }
  std::ranges::sort(ancestors);
  return ancestors;
}

}  // namespace muster::workflow
