#include "lib/diff/omissions.h"

#include <algorithm>
#include <string>
#include <vector>

#include "lib/actions/library.h"
#include "lib/actions/run.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/plan/job.h"
#include "lib/planner/project.h"

namespace muster::diff {
namespace {

const Diagnostic* FirstError(const Diagnostics& diagnostics) {
  const auto found = std::ranges::find(diagnostics.all(), Severity::kError, &Diagnostic::severity);
  return found == diagnostics.all().end() ? nullptr : &*found;
}

// An error of the run that the same workflow did not have before.
const Diagnostic* NewError(const actions::Run& run, const planner::Plan& before) {
  for (const Diagnostic& problem : run.problems.all()) {
    const auto had_it = [&](const actions::Run& old) {
      return old.workflow->path == run.workflow->path &&
             std::ranges::count(old.problems.all(), problem.message, &Diagnostic::message) > 0;
    };
    if (problem.severity == Severity::kError && std::ranges::none_of(before.runs, had_it))
      return &problem;
  }
  return nullptr;
}

}  // namespace

Omitter::Omitter(const planner::Project& base, const planner::Project& head) {
  for (const planner::Project* project : {&base, &head}) {
    for (const actions::Library::File* file : project->library.roots()) {
      if (file->usable() != nullptr) continue;
      const Diagnostic* cause =
          FirstError(file->problems.has_errors() ? file->problems : file->call_problems);
      unloadable_[file->path] = {file->path, project == &head, *cause};
    }
  }
}

std::vector<std::string> Omitter::Omit(planner::Plan& before, planner::Plan& after) {
  std::vector<std::string> omitted;
  for (const actions::Run& run : after.runs) {
    const std::string& path = run.workflow->path;
    const Diagnostic* error = NewError(run, before);
    if (error == nullptr || unloadable_.Find(path) != nullptr) continue;
    Omission& omission = failing_[path];
    if (omission.scenarios.empty()) omission = {path, true, *error};
    if (omission.scenarios.empty() || !after.scenario.open)
      omission.scenarios.push_back(after.scenario.name);
    omitted.push_back(path);
  }
  for (const planner::Plan* plan : {&before, &after}) {
    for (const actions::Run& run : plan->runs) {
      if (unloadable_.Find(run.workflow->path) != nullptr)
        AppendUnique(omitted, run.workflow->path);
    }
  }
  if (omitted.empty()) return omitted;
  for (planner::Plan* plan : {&before, &after}) {
    std::erase_if(plan->jobs,
                  [&](const plan::Job& job) { return Contains(omitted, job.workflow); });
  }
  return omitted;
}

std::vector<Omission> Omitter::omissions() const {
  std::vector<Omission> all;
  for (const auto* kind : {&unloadable_, &failing_}) {
    for (const auto& [path, omission] : *kind) all.push_back(omission);
  }
  return all;
}

}  // namespace muster::diff
