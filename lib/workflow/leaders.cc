#include "lib/workflow/leaders.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/glob/glob.h"
#include "lib/plan/plan.h"
#include "lib/workflow/workflow.h"

namespace muster::workflow {

bool FitsWorkflowName(std::string_view pattern, std::string_view name) {
  // GitHub is not known to mind case, nor what it makes of a name that is no valid pattern.
  if (EqualsFolded(pattern, name)) return true;
  const absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(pattern);
  return glob.ok() && glob->Fits(name);
}

bool Follows(const Trigger& trigger, std::string_view name) {
  const Word* last =
      FindLast(trigger.workflows, [&](const Word& it) { return FitsWorkflowName(it.name, name); });
  return last != nullptr && !last->name.starts_with('!');
}

std::vector<plan::Leader> FindLeaders(const Trigger& trigger,
                                      std::span<const Workflow* const> workflows) {
  std::vector<plan::Leader> leaders;
  for (const Workflow* workflow : workflows) {
    if (Follows(trigger, workflow->title())) leaders.push_back({workflow->title(), workflow->path});
  }
  for (const Word& pattern : trigger.workflows) {
    const auto fits = [&](const Workflow* it) {
      return FitsWorkflowName(pattern.name, it->title());
    };
    if (!pattern.name.starts_with('!') && std::ranges::none_of(workflows, fits))
      leaders.push_back({pattern.name});
  }
  return leaders;
}

}  // namespace muster::workflow
