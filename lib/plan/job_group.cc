#include "lib/plan/job_group.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"

namespace muster::plan {

std::string JobGroup::Name() const {
  // A skipped job's name is not evaluated.
  const bool is_expression = first().status == Status::kSkipped && level().visit != nullptr &&
                             !level().visit->definition->has_fixed_name;
  if (!is_matrix && depth == first().levels.size() && !is_expression && !first().unexpanded)
    return first().name;
  std::string name;
  for (size_t i = 0; i < depth; ++i) {
    const expr::Value& given = first().levels[i].given_name;
    const bool is_shared = given.is_string() && !given.string().empty() &&
                           std::ranges::all_of(jobs, [&](const Job* it) {
                             return expr::Same(it->levels[i].given_name, given);
                           });
    absl::StrAppend(&name, i > 0 ? " / " : "",
                    is_shared ? given.string() : first().levels[i].job_id);
  }
  return name;
}

std::vector<JobGroup> GroupJobs(const SharedJobs& jobs, Grouping grouping) {
  OrderedMap<std::tuple<std::string_view, std::string, const Job*>, JobGroup> groups;
  const bool is_alone = grouping == Grouping::kByRow;
  for (const Job& job : jobs) {
    std::string job_ids;
    bool has_rows = false;
    for (size_t depth = 1; const Level& level : job.levels) {
      absl::StrAppend(&job_ids, depth > 1 ? "/" : "", level.job_id);
      const bool is_last = depth == job.levels.size();
      has_rows |= level.row.is_object() || (is_last && job.unexpanded);
      if (is_last || grouping == Grouping::kByDefinition) {
        JobGroup& group = groups[{job.workflow, job_ids, is_alone ? &job : nullptr}];
        group.job_ids = job_ids;
        group.depth = depth;
        group.is_matrix |= has_rows && !is_alone;
        group.jobs.push_back(&job);
        group.tally.Add(job);
      }
      ++depth;
    }
  }
  return Mapped(groups, [](const auto& it) { return it.second; });
}

}  // namespace muster::plan
