#include "lib/planner/scenarios.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/catalog/expansion.h"
#include "lib/catalog/usage.h"
#include "lib/evaluate/scenarios.h"
#include "lib/plan/scenario.h"
#include "lib/planner/knowledge.h"
#include "lib/planner/project.h"
#include "lib/workflow/inputs.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {
namespace {

using plan::Scenario;

std::vector<const workflow::Workflow*> UsableWorkflows(std::span<const Project* const> projects) {
  std::vector<const workflow::Workflow*> workflows;
  for (const Project* project : projects) Append(workflows, project->library.Usable());
  return workflows;
}

// Every workflow that could be read, called ones too.
std::vector<const workflow::Workflow*> AllWorkflows(std::span<const Project* const> projects) {
  std::vector<const workflow::Workflow*> workflows;
  for (const Project* project : projects) {
    for (const workflow::Library::File& file : project->library.files()) {
      if (file.workflow != nullptr) workflows.push_back(file.workflow.get());
    }
  }
  return workflows;
}

absl::Status CheckInput(std::span<const workflow::Workflow* const> workflows,
                        const std::string& event, const std::string& name,
                        const std::string& text) {
  std::vector<std::string> declared;
  absl::Status refusal;
  for (const workflow::Workflow* workflow : workflows) {
    const workflow::Trigger* trigger =
        workflow->On(event == plan::kWorkflowCall ? event : plan::kWorkflowDispatch);
    if (trigger == nullptr) continue;
    for (const workflow::Input& input : trigger->inputs) {
      AppendUnique(declared, input.name);
      if (!EqualsFolded(input.name, name)) continue;
      refusal = workflow::CheckInputText(input, text);
      if (refusal.ok()) return refusal;
    }
  }
  return refusal.ok() ? absl::InvalidArgumentError(UnknownName("input", name, declared)) : refusal;
}

absl::Status CheckAssumption(std::span<const workflow::Workflow* const> workflows,
                             const plan::AssumedOutput& assumed) {
  std::vector<std::string> jobs;
  std::vector<std::string> outputs;
  bool found = false;
  for (const workflow::Workflow* workflow : workflows) {
    for (const workflow::JobSpec& job : workflow->jobs) {
      if (AppliesTo(assumed.workflow, job.name, *workflow, job)) AppendUnique(jobs, job.name);
      if (!AppliesTo(assumed.workflow, assumed.job, *workflow, job)) continue;
      found = true;
      if (job.call && job.call->callee == nullptr) return absl::OkStatus();
      const auto& declared =
          job.call ? job.call->callee->On(plan::kWorkflowCall)->outputs : job.outputs;
      if (FindFolded(declared, assumed.name) != nullptr) return absl::OkStatus();
      Append(outputs, NamesOf(declared));
    }
  }
  if (found)
    return Prefixed("job " + assumed.job,
                    absl::InvalidArgumentError(UnknownName("output", assumed.name, outputs)));
  return absl::InvalidArgumentError(absl::StrCat("there is no job ", Quote(assumed.job),
                                                 assumed.workflow.empty() ? "" : " in ",
                                                 assumed.workflow, DidYouMean(assumed.job, jobs)));
}

}  // namespace

std::vector<Scenario> OrdinaryScenarios(std::span<const Project* const> projects) {
  std::vector<Scenario> scenarios =
      evaluate::ImpliedScenarios(UsableWorkflows(projects), projects.back()->repository);
  for (const Project* project : projects) {
    for (const Scenario& named : project->catalog->facts.scenarios) {
      Scenario* earlier = FindByName(scenarios, named.name);
      (earlier != nullptr ? *earlier : scenarios.emplace_back()) = named;
    }
  }
  return scenarios;
}

std::vector<Scenario> OpenScenarios(std::span<const Project* const> projects) {
  return evaluate::OpenScenarios(UsableWorkflows(projects));
}

std::vector<Scenario> RecordedScenarios(const Project& project, const Scenario& settings) {
  const std::array projects = {&project};
  std::vector<Scenario> scenarios = OrdinaryScenarios(projects);
  Append(scenarios, OpenScenarios(projects));
  // GitHub records the jobs of a called workflow under the run of its caller.
  std::erase_if(scenarios, [](const Scenario& it) { return it.event == plan::kWorkflowCall; });
  for (Scenario& scenario : scenarios) plan::AddSettings(settings, scenario);
  return scenarios;
}

bool IsFed(std::span<const Project* const> projects, const Scenario& of_matrix) {
  return std::ranges::any_of(projects, [&](const Project* project) {
    return std::ranges::any_of(project->catalog->facts.feeds, [&](const catalog::Feed& feed) {
      const auto has_job = [&](const workflow::Workflow* workflow) {
        return plan::NamesWorkflow(feed.workflow, workflow->path) &&
               FindFolded(workflow->jobs, feed.job) != nullptr;
      };
      return feed.matrix == of_matrix.matrix && feed.target_os == of_matrix.target_os &&
             std::ranges::any_of(project->library.Usable(), has_job);
    });
  });
}

absl::StatusOr<std::vector<Scenario>> MatrixScenarios(std::span<const Project* const> projects,
                                                      const catalog::Focus& focus) {
  std::vector<std::string> events;
  std::vector<std::pair<std::string, std::string>> subjects;
  absl::Status refusal;
  for (const Project* project : projects) {
    const auto matrices = focus.Matrices(*project->catalog);
    refusal.Update(matrices.status());
    for (const catalog::Matrix* matrix : matrices.value_or(std::vector<const catalog::Matrix*>())) {
      for (const catalog::MatrixScenario& scenario :
           focus.MatrixScenarios(*project->catalog, *matrix)) {
        AppendUnique(events, scenario.event);
        AppendUnique(subjects, std::pair(matrix->name, scenario.target_os));
      }
    }
  }
  if (subjects.empty()) RETURN_IF_ERROR(refusal);
  std::vector<Scenario> scenarios;
  for (const auto& [matrix, system] : subjects) {
    for (const std::string& event : events) {
      scenarios.push_back(
          {.name = absl::StrCat(matrix, ": ", event, system.empty() ? "" : " ", system),
           .event = event,
           .changed_files = focus.changed_files,
           .matrix = matrix,
           .target_os = system});
    }
  }
  return scenarios;
}

absl::Status CheckSettings(std::span<const Project* const> projects, const Scenario& scenario) {
  // What a broken file declares cannot be known.
  for (const Project* project : projects) {
    if (project->library.Problems().has_errors()) return absl::OkStatus();
  }
  const std::vector<const workflow::Workflow*> workflows = AllWorkflows(projects);
  for (const auto& [name, text] : scenario.inputs)
    RETURN_IF_ERROR(Prefixed("--input", CheckInput(workflows, scenario.event, name, text)));
  for (const plan::AssumedOutput& assumed : scenario.assumptions)
    RETURN_IF_ERROR(Prefixed("--assume", CheckAssumption(workflows, assumed)));
  return absl::OkStatus();
}

}  // namespace muster::planner
