#include "lib/diff/omissions.h"

#include <algorithm>
#include <string>
#include <vector>

#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::diff {
namespace {

using Kind = Omission::Kind;

// Returns an error of the run that the same workflow did not have before, or null.
const Diagnostic* NewError(const plan::Run& run, const plan::Plan& before) {
  for (const Diagnostic& problem : run.problems.all()) {
    if (problem.severity != Severity::kError) continue;
    const plan::Run* old = before.RunOf(run.workflow);
    if (old == nullptr || !Contains(old->problems.all(), problem.message, &Diagnostic::message))
      return &problem;
  }
  return nullptr;
}

}  // namespace

void Omitter::NoteBroken(const plan::Plan& before, const plan::Plan& after) {
  for (const plan::BrokenFile& file : before.broken)
    omissions_[file.workflow] = {Kind::kDidNotLoad, file.workflow, file.cause};
  for (const plan::BrokenFile& file : after.broken) {
    const bool untouched = std::ranges::any_of(before.broken, [&](const plan::BrokenFile& old) {
      return old.workflow == file.workflow && old.digest == file.digest;
    });
    omissions_[file.workflow] = {untouched ? Kind::kBrokenAsBefore : Kind::kWouldNotStart,
                                 file.workflow, file.cause};
  }
  for (const plan::Run& run : after.runs) {
    if (!run.refusal) continue;
    const plan::Run* old = before.RunOf(run.workflow);
    const bool as_before = old != nullptr && old->refusal;
    if (!as_before || omissions_.Find(run.workflow) == nullptr)
      omissions_[run.workflow] = {as_before ? Kind::kBrokenAsBefore : Kind::kWouldNotStart,
                                  run.workflow, *run.refusal};
  }
}

std::vector<std::string> Omitter::Omit(plan::Plan& before, plan::Plan& after) {
  NoteBroken(before, after);
  const auto omitted_everywhere = [&](const std::string& workflow) {
    const Omission* omission = omissions_.Find(workflow);
    return omission != nullptr && omission->kind != Kind::kWouldFail;
  };
  std::vector<std::string> omitted;
  for (const plan::Run& run : after.runs) {
    const Diagnostic* error = NewError(run, before);
    if (error == nullptr || omitted_everywhere(run.workflow)) continue;
    Omission& omission = omissions_[run.workflow];
    if (omission.scenarios.empty()) omission = {Kind::kWouldFail, run.workflow, *error};
    if (omission.scenarios.empty() || !after.scenario.open)
      omission.scenarios.push_back(after.scenario.name);
    omitted.push_back(run.workflow);
  }
  for (const plan::Plan* plan : {&before, &after}) {
    for (const plan::Run& run : plan->runs) {
      if (!run.refusal && omitted_everywhere(run.workflow)) AppendUnique(omitted, run.workflow);
    }
  }
  if (omitted.empty()) return omitted;
  for (plan::Plan* plan : {&before, &after})
    std::erase_if(plan->jobs,
                  [&](const plan::Job& job) { return Contains(omitted, job.workflow); });
  return omitted;
}

std::vector<Omission> Omitter::omissions() const {
  std::vector<Omission> all = Mapped(omissions_, [](const auto& it) { return it.second; });
  std::ranges::stable_sort(all, {}, &Omission::kind);
  return all;
}

}  // namespace muster::diff
