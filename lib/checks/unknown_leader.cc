#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/plan/events.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/leaders.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// GitHub's own workflows have no file.
bool IsGithubs(const std::string& name) {
  return std::ranges::any_of(
      std::array{"pages-build-deployment", "pages build and deployment", "CodeQL", "Code Quality",
                 "Dependabot", "Dependency Graph", "Automatic Dependency Submission", "Copilot"},
      [&](const char* start) { return absl::StartsWithIgnoreCase(name, start); });
}

// Whether a file whose name could not be read may be the one.
bool MayBeRefused(const std::string& name, const workflow::Workflow& follower,
                  const workflow::Library& library) {
  return std::ranges::any_of(library.roots(), [&](const workflow::Library::File* it) {
    if (!it->is_refused() || it->is_blank() || it->usable() == &follower) return false;
    if (it->usable() != nullptr && !it->usable()->name.empty()) return false;
    return it->MayMention(name.substr(0, name.find_first_of("*?+[\\'\""))) ||
           workflow::FitsWorkflowName(name, it->path);
  });
}

void Run(const Inspection& inspection, Sink& found) {
  if (inspection.narrowed) return;
  const std::vector<const workflow::Workflow*> workflows = inspection.project.library.Usable();
  for (const workflow::Workflow* follower : workflows) {
    const workflow::Trigger* trigger = follower->On(plan::kWorkflowRun);
    if (trigger == nullptr) continue;
    for (const plan::Leader& leader : trigger->leaders) {
      if (!leader.workflow.empty() || IsGithubs(leader.name) ||
          MayBeRefused(leader.name, *follower, inspection.project.library))
        continue;
      const auto by_file = std::ranges::find_if(
          workflows, [&](const auto* it) { return plan::NamesWorkflow(leader.name, it->path); });
      const std::string hint =
          by_file != workflows.end()
              ? absl::StrCat("; that file's name is ", Quote((*by_file)->title()))
              : DidYouMean(leader.name, Mapped(workflows, &workflow::Workflow::title));
      found.Warning(FindByName(trigger->workflows, leader.name)->location,
                    {{"workflow", leader.name}},
                    absl::StrCat("no workflow is named ", Quote(leader.name),
                                 ", so that never starts this one", hint));
    }
  }
}

}  // namespace

const Check kUnknownLeader = {"unknown-leader", "A workflow_run trigger names no workflow.",
                              "List the `name` of the workflow to follow, not its file.", Run};

}  // namespace muster::checks
