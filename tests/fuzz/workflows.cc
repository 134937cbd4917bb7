#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "lib/api/fix_tool.h"
#include "lib/api/inputs.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/checks/check_context.h"
#include "lib/checks/exclusions.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/findings.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"
#include "tests/fuzz/target.h"  // What this defines.
#include "tests/support/project.h"
#include "tests/support/same_plans.h"

namespace muster::testing {

// Up to three files, apart by form feeds: a workflow, one that it can call as
// ./.github/workflows/b.yml, and a catalog.
bool HoldsFor(const std::string& input) {
  std::vector<std::string> texts = absl::StrSplit(input, '\f');
  texts.resize(3);
  const MemoryTree::Files files = {{".github/workflows/a.yml", texts[0]},
                                   {".github/workflows/b.yml", texts[1]},
                                   {".github/muster.txtpb", texts[2]}};
  const planner::Project project = LoadProject(files, {.recover = true});
  const auto context = checks::CheckContext::Of({project, {}, {{"a"}}});
  if (!context.ok()) return true;
  for (const checks::Finding& finding : checks::RunChecks(**context).open) {
    if (FormatDiagnostic(finding).empty() || !finding.location.known()) return false;
  }
  checks::ListExclusions(**context);
  api::Log log;
  api::ApplyFixes(SnapshotOfFiles(files), {}, /*unsafe_too=*/true, log).IgnoreError();
  return DifferenceFromShortCuts(project).empty();
}

}  // namespace muster::testing
