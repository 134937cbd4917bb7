#ifndef MUSTER_LIB_CHECKS_ACTION_FILTERS_H_
#define MUSTER_LIB_CHECKS_ACTION_FILTERS_H_

#include <vector>

#include "lib/base/containers.h"
#include "lib/checks/inspection.h"
#include "lib/checks/written_jobs.h"
#include "lib/steps/listed_patterns.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {

// The filters of paths-filter and changed-files in the repository's own workflows.
inline std::vector<steps::ListedPatterns> FiltersOfActions(const Inspection& inspection) {
  steps::Workspace workspace(*inspection.project.files, *inspection.project.sources,
                             /*traces=*/false);
  std::vector<steps::ListedPatterns> filters;
  for (const WrittenJob& written : inspection.written) {
    for (const workflow::Step& step : written.job->steps)
      Append(filters, steps::PatternsOf(step, workspace));
  }
  return filters;
}

}  // namespace muster::checks

#endif  // MUSTER_LIB_CHECKS_ACTION_FILTERS_H_
