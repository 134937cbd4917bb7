// Checks for jobs that share a name which must be unique: name-collision and artifact-collision.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/evaluate/contexts.h"
#include "lib/evaluate/job_scope.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using expr::Value;
using plan::Job;
using workflow::Step;

bool Collide(const Job& a, const Job& b) {
  const bool duplicate_row =
      std::ranges::any_of(b.levels, [](const plan::Level& it) { return it.ordinal > 0; });
  return !duplicate_row && a.other_name == b.other_name &&
         (a.condition.Implies(b.condition) || b.condition.Implies(a.condition));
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
  absl::flat_hash_set<std::string> reported;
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
      if (reported.insert(level.location.ToString()).second)
        found.Warning(level.location, SubjectOfCollision(other, job, level),
                      Message(other, job, level));
    }
  }
}

// Returns the artifact's name if the step surely runs and other jobs could use the same name.
std::optional<std::string> NameOf(const Step& step, const workflow::Binding* given,
                                  const expr::Scope& scope) {
  if (!evaluate::StepRuns(step, scope).is_true()) return std::nullopt;
  const Value name =
      given == nullptr ? Value::String("artifact") : evaluate::ValueIn(scope, given->value);
  using Kind = expr::Source::Kind;
  const bool differs_by_job =
      expr::AnyIs(expr::SourcesOf(name), {Kind::kOther, Kind::kJob, Kind::kNeeds, Kind::kStep});
  return differs_by_job ? std::nullopt : std::optional(expr::Display(name));
}

// Returns the positions of the steps that fail the job if their artifact already exists.
std::vector<size_t> UploadsOf(const workflow::JobSpec& job, steps::Workspace& workspace) {
  std::vector<size_t> uploads;
  for (size_t i = 0; i < job.steps.size(); ++i) {
    const Step& step = job.steps[i];
    if (step.run || step.continues_on_error) continue;
    if (const auto& artifact = workspace.FactsOf(step).artifact; artifact && artifact->is_exclusive)
      uploads.push_back(i);
  }
  return uploads;
}

bool RunTogether(const plan::Job& a, const plan::Job& b) {
  return a.condition.Implies(b.condition) || b.condition.Implies(a.condition);
}

void ReportUpload(const plan::Plan& plan, const plan::Job& first, const plan::Job& second,
                  const WrittenJob& written, const Step& step, const workflow::Binding* given,
                  const std::string& name, FindingList& found) {
  found.Warning(given != nullptr ? given->value.location : step.uses_location,
                written.About("artifact", given != nullptr ? given->value.Raw() : ""),
                absl::StrCat("on ", plan.scenario.name, ", ", Quote(first.name), " and ",
                             Quote(second.name), " both upload the artifact ", Quote(name),
                             ", so the later one fails. Make the artifact's `name` unique, for "
                             "example with the job's matrix values"));
}

void CheckPlan(const plan::Plan& plan, const CheckContext& context, steps::Workspace& workspace,
               absl::flat_hash_set<const Step*>& reported, FindingList& found) {
  const WrittenJobs& all = context.written;
  std::optional<evaluate::ScenarioContexts> contexts;
  absl::flat_hash_map<std::pair<std::string_view, std::string>, const plan::Job*> uploaders;
  for (const plan::Job& job : plan.jobs) {
    const WrittenJob* written = job.counts() ? all.Of(job.levels.back().visit.get()) : nullptr;
    const std::vector<size_t> uploads =
        written == nullptr ? std::vector<size_t>() : UploadsOf(*written->job, workspace);
    if (uploads.empty()) continue;
    if (!contexts) contexts.emplace(plan.scenario, context.project.repository);
    const auto scope =
        evaluate::JobScope::Of(job, *all.Of(job.levels.front().visit.get())->workflow, *contexts);
    for (const size_t position : scope ? uploads : std::span<const size_t>()) {
      const Step& step = written->job->steps[position];
      const workflow::Binding* given = workspace.FactsOf(step).artifact->name;
      const std::optional<std::string> name =
          NameOf(step, given, scope->AtStep(position, workspace));
      if (!name) continue;
      const plan::Job& first = *uploaders.try_emplace({job.workflow, *name}, &job).first->second;
      if (&first != &job && RunTogether(first, job) && reported.insert(&step).second)
        ReportUpload(plan, first, job, *written, step, given, *name, found);
    }
  }
}

void CheckArtifactCollision(const CheckContext& context, FindingList& found) {
  absl::flat_hash_set<const Step*> reported;
  steps::Workspace workspace(*context.project.files, *context.project.sources,
                             /*traces=*/false);
  for (const plan::Plan& plan : context.plans) {
    if (!plan.scenario.open) CheckPlan(plan, context, workspace, reported, found);
  }
}

}  // namespace

const Check kNameCollision = {"name-collision", "Two jobs report the same check name.",
                              "Give each job a `name` of its own. For a matrix, put the values "
                              "that differ between rows in the first 100 characters.",
                              CheckNameCollision};

const Check kArtifactCollision = {"artifact-collision",
                                  "Two jobs of one run upload an artifact with the same name.",
                                  "Put the matrix values into the name, and merge the artifacts "
                                  "with `pattern` when you download them.",
                                  CheckArtifactCollision};

}  // namespace muster::checks
