#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/subject.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::checks {
namespace {

using plan::Job;

bool Collide(const Job& a, const Job& b) {
  const bool duplicate_row =
      std::ranges::any_of(b.levels, [](const plan::Level& it) { return it.ordinal > 0; });
  return !duplicate_row && a.other_name == b.other_name &&
         (a.condition.Implies(b.condition) || b.condition.Implies(a.condition));
}

// The outermost level of `b` that tells it from `a`.
const plan::Level& PartingLevel(const Job& a, const Job& b) {
  for (size_t i = 0; i < std::min(a.levels.size(), b.levels.size()) && a.workflow == b.workflow;
       ++i) {
    if (a.levels[i].job_id != b.levels[i].job_id || a.levels[i].row_key != b.levels[i].row_key)
      return b.levels[i];
  }
  return b.levels.front();
}

// Which rows are the first to collide changes with the matrix, so those go by their job.
Subject SubjectOfCollision(const Job& a, const Job& b, const plan::Level& level) {
  if (a.workflow == b.workflow && a.JobIds() == b.JobIds()) return {{"job", level.job_id}};
  return {{"name", b.name}};
}

std::string Message(const Job& a, const Job& b, const plan::Level& level) {
  const std::string name = absl::StrCat("the check name '", b.name, "'");
  if (a.workflow != b.workflow)
    return absl::StrCat(name, " is required, and collides with a job of ", BaseName(a.workflow));
  if (a.JobIds() != b.JobIds())
    return absl::StrCat("jobs ", a.JobIds(), " and ", b.JobIds(), " collide on ", name);
  return absl::StrCat("rows of job ", level.job_id, " collide on ", name,
                      absl::StrContains(b.name, "...")
                          ? ", which GitHub cuts at 100 characters"
                          : ", which leaves out what tells them apart");
}

void Run(const Inspection& inspection, Sink& found) {
  absl::flat_hash_set<std::string> told;
  for (const plan::Plan& plan : inspection.plans) {
    if (!plan.scenario.matrix.empty()) continue;
    absl::flat_hash_map<std::pair<std::string_view, std::string_view>, const Job*> first_with_name;
    for (const Job& job : plan.jobs) {
      if (!job.counts() || !job.name_is_known) continue;
      // GitHub shows the workflow's name beside a check's, but branch protection ignores it.
      const bool required = FindByName(inspection.required_checks, job.name) != nullptr &&
                            plan::IsPullRequest(plan.scenario.event);
      const Job& other =
          *first_with_name
               .try_emplace({required ? std::string_view() : job.workflow, job.name}, &job)
               .first->second;
      if (&other == &job || !Collide(other, job)) continue;
      const plan::Level& level = PartingLevel(other, job);
      if (told.insert(level.location.ToString()).second)
        found.Warning(level.location, SubjectOfCollision(other, job, level),
                      Message(other, job, level));
    }
  }
}

}  // namespace

const Check kNameCollision = {"name-collision", "Two jobs report under one check name.",
                              "Give each job a `name` of its own. For a matrix, put what tells the "
                              "rows apart in the first 100 characters.",
                              Run};

}  // namespace muster::checks
