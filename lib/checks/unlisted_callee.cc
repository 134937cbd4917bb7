
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/groups.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/glob/glob.h"
#include "lib/workflow/local_action.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// Each as a file that an edit would touch, and the pattern that lists it.
using Parts = OrderedMap<std::string, std::string>;

void AddParts(const workflow::Workflow& workflow, Parts& parts) {
  for (const workflow::JobSpec& job : workflow.jobs) {
    const workflow::Workflow* callee = job.call ? job.call->callee : nullptr;
    if (callee != nullptr && !callee->remote && parts.Find(callee->path) == nullptr) {
      parts[callee->path] = callee->path;
      AddParts(*callee, parts);
    }
    for (const workflow::Step& step : job.steps) {
      const std::string folder = workflow::LocalActionFolder(step.uses).value_or("");
      if (folder.starts_with(".github/")) parts[folder + "/action.yml"] = folder + "/**";
    }
  }
}

void Run(const Inspection& inspection, Sink& found) {
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    const auto lists_itself = [&](const workflow::Trigger& it) {
      return it.paths && !it.paths->ignores &&
             Contains(it.paths->globs, workflow->path, &glob::Glob::text);
    };
    const auto trigger = std::ranges::find_if(workflow->triggers, lists_itself);
    if (trigger == workflow->triggers.end()) continue;
    Parts parts;
    AddParts(*workflow, parts);
    std::vector<std::string> missing;
    for (const auto& [file, pattern] : parts) {
      const auto selects = [&](const std::string& it) {
        return glob::Selects(trigger->paths->globs, it);
      };
      if (!selects(file) && !selects(absl::StrReplaceAll(file, {{"action.yml", "action.yaml"}})))
        missing.push_back(pattern);
    }
    if (missing.empty()) continue;
    found.Note(trigger->paths->location, {{"event", trigger->name}},
               absl::StrCat("`paths` lists this workflow but not what it calls, so an edit there "
                            "is not tried on a ",
                            trigger->name, "; add ", Enumerate(missing, 4)));
  }
}

}  // namespace

const Check kUnlistedCallee = {"unlisted-callee",
                               "A path filter lists its workflow, but not what that calls.",
                               "Add the called workflows and the local actions to `paths`.", Run};

}  // namespace muster::checks
