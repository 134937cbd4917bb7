// The check name-collision, which finds jobs that report the same check name.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/template.h"

namespace muster::checks {
namespace {

using plan::Job;

bool Collide(const Job& a, const Job& b) {
  const bool duplicate_row =
      std::ranges::any_of(b.levels, [](const plan::Level& it) { return it.ordinal > 0; });
  return !duplicate_row && a.other_name == b.other_name && RunTogether(a.condition, b.condition);
}

// Returns the outermost level at which `b` differs from `a`.
const plan::Level& PartingLevel(const Job& a, const Job& b) {
  for (size_t i = 0; i < std::min(a.levels.size(), b.levels.size()) && a.workflow == b.workflow;
       ++i) {
    if (a.levels[i].job_id != b.levels[i].job_id || a.levels[i].row_key != b.levels[i].row_key)
      return b.levels[i];
  }
  return b.levels.front();
}

// An edit to the matrix changes which rows collide first, so the subject for rows is their job.
Subject SubjectOfCollision(const Job& a, const Job& b, const plan::Level& level) {
  if (a.workflow == b.workflow && a.JobIds() == b.JobIds()) return {{"job", level.job_id}};
  return {{"name", b.name}};
}

std::string Message(const Job& a, const Job& b, const plan::Level& level) {
  const std::string name = absl::StrCat("the check name '", b.name, "'");
  if (a.workflow != b.workflow)
    return absl::StrCat(name, " is required, and collides with a job of ", BaseName(a.workflow),
                        ". Give one of them another `name`");
  if (a.JobIds() != b.JobIds())
    return absl::StrCat("jobs ", Quote(a.JobIds()), " and ", Quote(b.JobIds()), " collide on ",
                        name, ". Give one of them another `name`");
  return absl::StrCat("rows of job ", Quote(level.job_id), " collide on ", name,
                      absl::StrContains(b.name, "...")
                          ? ", which GitHub cuts at 100 characters. Put the matrix values that "
                            "differ at the start of `name`"
                          : ". Add the matrix values that differ to `name`");
}

void CheckNameCollision(const CheckContext& context, FindingList& found) {
  for (const plan::Plan& plan : context.plans) {
    if (!plan.scenario.matrix.empty()) continue;
    absl::flat_hash_map<std::pair<std::string_view, std::string_view>, const Job*> first_with_name;
    for (const Job& job : plan.jobs) {
      if (!job.counts() || !job.name_is_known) continue;
      // GitHub shows the workflow's name beside a check's, but branch protection ignores it.
      const bool required = FindByName(context.required_checks, job.name) != nullptr &&
                            plan::IsPullRequest(plan.scenario.event);
      const Job& other =
          *first_with_name
               .try_emplace({required ? std::string_view() : job.workflow, job.name}, &job)
               .first->second;
      if (&other == &job || !Collide(other, job)) continue;
      const plan::Level& level = PartingLevel(other, job);
      if (found.Repeats(level.location.ToString())) continue;
      found.Warning(level.location, SubjectOfCollision(other, job, level),
                    Message(other, job, level));
      const WrittenJob* written = context.written.Of(level.visit.get());
      if (written == nullptr || !written->job->display_name || other.JobIds() != job.JobIds())
        continue;
      const workflow::Template& name = *written->job->display_name;
      found.Offer("Add the matrix values to the name",
                  found.At(name.location).Extend(VaryingValues(level, name.Raw(), ", ")),
                  Fix::kRows);
    }
  }
}

}  // namespace

const Check kNameCollision = {"name-collision", "Two jobs report the same check name.",
                              "Give each job a `name` of its own. For a matrix, put the values "
                              "that differ between rows in the first 100 characters.",
                              CheckNameCollision};

}  // namespace muster::checks
