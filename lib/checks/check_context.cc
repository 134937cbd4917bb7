#include "lib/checks/check_context.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/usage.h"
#include "lib/evaluate/github_context.h"
#include "lib/expr/syntax.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/filter/keys.h"
#include "lib/host/parallel.h"
#include "lib/host/snapshot.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/limits.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/feeds.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "lib/required/reported_checks.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/library.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using plan::Matrix;
using plan::Run;
using plan::Visit;

void AddReads(const expr::Node& node, const expr::Node* parent, const workflow::Expression& within,
              std::vector<Read>& reads) {
  if (node.PathRoot() != nullptr) {
    reads.push_back({&node, parent, &within, node.Path()});
    return;
  }
  for (const expr::Node& operand : node.operands) AddReads(operand, &node, within, reads);
}

void AddSteps(JobStep at, WrittenJob& written, steps::Workspace& workspace) {
  constexpr size_t kDeepest = 9;
  constexpr size_t kMostSteps = 500;
  const std::optional<std::string> folder = workflow::LocalActionFolder(at.step->uses);
  const bool is_read = folder && !written.workflow->remote && at.within.size() < kDeepest &&
                       written.steps.size() < kMostSteps;
  const workflow::LocalAction* action =
      is_read ? workspace.Action(workspace.files(), *folder) : nullptr;
  if (action == nullptr || !action->steps || action->steps->empty()) {
    at.facts = &workspace.FactsOf(*at.step);
    written.steps.push_back(std::move(at));
    return;
  }
  at.within.emplace_back(at.step, action);
  for (const workflow::Step& step : *action->steps)
    AddSteps({.step = &step, .position = at.position, .within = at.within}, written, workspace);
}

}  // namespace

WrittenJobs::WrittenJobs(std::span<const workflow::Workflow* const> workflows,
                         const planner::Project& project) {
  std::vector<size_t> firsts;
  for (const workflow::Workflow* workflow : workflows) {
    firsts.push_back(jobs_.size());
    workspaces_.push_back(std::make_unique<steps::Workspace>(NewWorkspace(project)));
    for (const workflow::JobSpec& job : workflow->jobs) {
      positions_[job.definition.get()] = jobs_.size();
      jobs_.emplace_back(workflow, &job);
    }
  }
  ParallelFor(workflows.size(), [&](size_t i) {
    for (WrittenJob& written : std::span(jobs_).subspan(firsts[i], workflows[i]->jobs.size())) {
      for (const workflow::Expression& it : written.job->expressions)
        AddReads(*it.root, nullptr, it, written.reads);
      for (size_t step = 0; step < written.job->steps.size(); ++step)
        AddSteps({.step = &written.job->steps[step],
                  .is_remote = written.workflow->remote,
                  .position = step},
                 written, *workspaces_[i]);
    }
  });
}

const WrittenJob* WrittenJobs::Of(const plan::Definition& definition) const {
  const auto found = positions_.find(&definition);
  return found == positions_.end() ? nullptr : &jobs_[found->second];
}

namespace {

// A workflow and one of its top-level jobs, which stands for the jobs that it calls too.
using Chain = std::pair<std::string_view, std::string_view>;

Chain ChainOf(const Run& run, const Visit& visit) {
  return {run.workflow, std::string_view(visit.job_ids).substr(0, visit.job_ids.find('/'))};
}

// The jobs whose matrix is unknown in at least one scenario.
struct UnknownMatrices {
  bool MayInclude(const Run& run, const Visit& visit, const Location& written) const {
    const std::string_view file = visit.definition->location.path();
    if (written.path() != file) return chains.contains(ChainOf(run, visit));
    // An entry in a called workflow may be meant for callers in other repositories.
    return jobs.contains(visit.definition.get()) ||
           (file != run.workflow && !started.contains(file));
  }

  absl::flat_hash_set<Chain> chains;
  absl::flat_hash_set<const plan::Definition*> jobs;
  absl::flat_hash_set<std::string_view> started;
};

template <typename Entry>
using Written = OrderedMap<std::tuple<std::string_view, int, int, int>, WrittenEntry<Entry>>;

template <typename Entry>
void RecordUses(const std::vector<Entry>& entries, const Run& run, const Visit& visit,
                const UnknownMatrices& unknown, Written<Entry>& all) {
  // The entries of one JSON text share its origin, so their position tells them apart.
  const Location* previous = nullptr;
  int position = 0;
  for (const Entry& entry : entries) {
    const Location& at = entry.entry.origin();
    position = previous != nullptr && previous->begin == at.begin ? position + 1 : 0;
    previous = &at;
    WrittenEntry<Entry>& written = all[{at.path(), at.line(), at.column(), position}];
    written.uses.push_back({visit.matrix.get(), &entry});
    written.may_have_unknown_use |= unknown.MayInclude(run, visit, at);
  }
}

UnknownMatrices FindUnknownMatrices(std::span<const plan::Plan> plans) {
  UnknownMatrices unknown;
  for (const plan::Plan& plan : plans) {
    for (const Run& run : plan.runs) {
      unknown.started.insert(run.workflow);
      for (const auto& visit : run.visits) {
        if (!visit->matrix_is_unknown) continue;
        unknown.chains.insert(ChainOf(run, *visit));
        unknown.jobs.insert(visit->definition.get());
      }
    }
  }
  return unknown;
}

}  // namespace

MatrixIndex::MatrixIndex(std::span<const plan::Plan> plans) {
  const UnknownMatrices unknown = FindUnknownMatrices(plans);
  absl::flat_hash_set<const Matrix*> seen;
  Written<Matrix::Exclude> excludes;
  Written<Matrix::Include> includes;
  for (const plan::Plan& plan : plans) {
    for (const Run& run : plan.runs) {
      for (const auto& shared : run.visits) {
        const Visit& visit = *shared;
        if (visit.matrix == nullptr || !seen.insert(visit.matrix.get()).second) continue;
        visits_.push_back(&visit);
        RecordUses(visit.matrix->excludes, run, visit, unknown, excludes);
        RecordUses(visit.matrix->includes, run, visit, unknown, includes);
      }
    }
  }
  for (auto& [place, written] : excludes) excludes_.push_back(std::move(written));
  for (auto& [place, written] : includes) includes_.push_back(std::move(written));
}

namespace {

plan::SharedJobs DistinctJobs(std::span<const plan::Plan> plans) {
  plan::SharedJobs jobs;
  absl::flat_hash_set<const plan::Job*> seen;
  for (const plan::Plan& plan : plans) {
    for (const plan::Job& job : plan.jobs) {
      if (seen.insert(&job).second) jobs.emplace_back(job);
    }
  }
  return jobs;
}

}  // namespace

absl::StatusOr<std::unique_ptr<CheckContext>> CheckContext::Of(Request request) {
  auto context = std::make_unique<CheckContext>(CheckContext{std::move(request)});
  const planner::Project& project = context->project;
  for (const catalog::Registry& registry : project.catalog->tool_settings.registries) {
    if (absl::Status read = project.files->Read(registry.file).status(); absl::IsDataLoss(read))
      return read;
  }
  context->usage = catalog::UsageOf(*project.catalog);

  context->feed_faults = planner::FindFeedFaults(project);
  const std::array projects = {&project};
  std::vector<plan::Scenario> scenarios = planner::OrdinaryScenarios(projects);
  if (context->usage.complete && context->usage.most_jobs <= plan::kMaxJobsPerRun) {
    ASSIGN_OR_RETURN(const std::vector<plan::Scenario> of_matrices,
                     planner::MatrixScenarios(projects, {}));
    Append(scenarios, of_matrices);
  }
  Append(scenarios, planner::OpenScenarios(projects));
  const bool listens_to_labels = std::ranges::any_of(project.library.Usable(), [](const auto* it) {
    const workflow::Trigger* trigger = it->On(plan::kPullRequest);
    return trigger != nullptr && Contains(trigger->types, "labeled");
  });
  if (listens_to_labels)
    scenarios.push_back({.name = "pull_request labeled",
                         .event = std::string(plan::kPullRequest),
                         .activity_type = "labeled",
                         .labels = {"any other"}});
  for (plan::Scenario& scenario : scenarios) plan::AddSettings(context->settings, scenario);
  const bool has_required = !context->required_checks.empty() && !context->narrowed;
  if (has_required)
    Append(scenarios,
           required::MergingScenarios(project.repository.default_branch, context->settings));
  ASSIGN_OR_RETURN(context->plans, planner::MakePlans(project, scenarios));
  if (has_required) context->reported.emplace(context->plans);
  if (listens_to_labels) {
    context->labeled = std::move(context->plans.back());
    context->plans.pop_back();
  }
  context->jobs = DistinctJobs(context->plans);
  context->written = WrittenJobs(project.library.Usable(), project);
  context->matrices = MatrixIndex(context->plans);
  std::vector<const workflow::Workflow*> called;
  for (const workflow::Library::File& file : project.library.files()) {
    if (!file.path.starts_with(kWorkflowFolder)) context->remote_files.insert(file.path);
    if (file.usable() != nullptr && !Contains(project.library.roots(), &file))
      called.push_back(file.usable());
  }
  context->only_called = WrittenJobs(called, project);
  return context;
}

expr::Condition CheckContext::RefOf(const plan::Plan& plan) const {
  constexpr std::string_view kOnDefaultBranch =
      "check_run check_suite delete discussion discussion_comment issue_comment issues "
      "pull_request_target repository_dispatch schedule status workflow_run";
  if (!plan.scenario.open || !HasWord(kOnDefaultBranch, plan.scenario.event)) return true;
  return expr::Equals(evaluate::UnknownRefName(evaluate::GithubSource("ref_name")),
                      expr::Value::String(project.repository.default_branch));
}

bool MayBeEqual(std::string a, std::string b) {
  static const LazyRE2 kUnknown = {R"((?s)\$\{\{.*?\}\})"};
  RE2::GlobalReplace(&a, *kUnknown, "*");
  RE2::GlobalReplace(&b, *kUnknown, "*");
  if (!absl::StrContains(a, '*') || !absl::StrContains(b, '*'))
    return filter::Pattern{a}.Fits(b) || filter::Pattern{b}.Fits(a);
  const auto agree = [](const auto& x, const auto& y) {
    const auto [i, j] =
        std::ranges::mismatch(x, y, [](char c, char d) { return c == d && c != '*' && c != '?'; });
    return absl::StrContains("*?", *i) || absl::StrContains("*?", *j);
  };
  return agree(a, b) && agree(std::views::reverse(a), std::views::reverse(b));
}

}  // namespace muster::checks
