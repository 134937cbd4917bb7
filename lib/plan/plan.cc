#include "lib/plan/plan.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"

namespace muster::plan {

const Run* Plan::RunOf(std::string_view workflow) const {
  const auto found = std::ranges::find(runs, workflow, &Run::workflow);
  return found == runs.end() ? nullptr : &*found;
}

Diagnostics RunProblems(std::span<const Plan> plans) {
  Diagnostics problems;
  absl::flat_hash_set<std::string> seen;
  for (const Plan& plan : plans) {
    for (const Run& run : plan.runs) {
      for (Diagnostic problem : run.problems.all()) {
        if (!seen.insert(problem.location.ToString() + problem.message).second) continue;
        const bool elsewhere = problem.location.path() != run.workflow;
        absl::StrAppend(&problem.message, " (", elsewhere ? BaseName(run.workflow) + " " : "",
                        "on ", plan.scenario.name, ")");
        problems.Add(std::move(problem));
      }
    }
  }
  return problems;
}

Diagnostics Refusals(std::span<const Plan> plans) {
  Diagnostics refusals;
  for (const Plan& plan : plans) {
    for (const Run& run : plan.runs) {
      if (run.refusal) refusals.Add(*run.refusal);
    }
  }
  return refusals;
}

}  // namespace muster::plan
