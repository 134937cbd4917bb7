#include "lib/api/project_inputs.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "lib/api/inputs.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/catalog/catalog.h"
#include "lib/evaluate/scenarios.h"
#include "lib/host/file_io.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"
#include "lib/required/protection_export.h"
#include "lib/steps/machine.h"

namespace muster::api {

absl::StatusOr<planner::Project> Load(const Snapshot& snapshot,
                                      std::shared_ptr<const catalog::Catalog> catalog,
                                      const planner::LoadOptions& options, Log& log) {
  Diagnostics warnings;
  absl::StatusOr<planner::Project> project =
      planner::LoadProject(snapshot, std::move(catalog), options, warnings);
  log.Report(warnings);
  return project;
}

absl::StatusOr<planner::Project> Load(const Snapshot& snapshot, const planner::LoadOptions& options,
                                      Log& log) {
  ASSIGN_OR_RETURN(std::shared_ptr<const catalog::Catalog> catalog, RequireCatalog(snapshot, log));
  return Load(snapshot, std::move(catalog), options, log);
}

Machines::~Machines() {
  for (const auto& [project, machine] : given_) project->machine = nullptr;
}

void Machines::Equip(planner::Project& project, const Snapshot& snapshot, Log& log) {
  if (options_.make == nullptr) return;
  steps::MachineOptions options = options_.machine;
  if (!given_.empty()) options.earlier = given_.front().second.get();
  if (auto machine = options_.make(snapshot, std::move(options)); machine.ok()) {
    project.machine = given_.emplace_back(&project, *std::move(machine)).second.get();
  } else {
    log.Say(absl::StrCat("no step is run, because steps cannot be confined in the sandbox: ",
                         machine.status().message()));
    options_.make = nullptr;
  }
}

absl::StatusOr<std::vector<catalog::RequiredCheck>> RequiredOptions::Checks(
    const catalog::Catalog& catalog) const {
  std::vector<catalog::RequiredCheck> all = catalog.facts.required_checks;
  for (const std::string& path : exports) {
    ASSIGN_OR_RETURN(const auto file, ReadSource(path));
    ASSIGN_OR_RETURN(const std::vector<catalog::RequiredCheck> exported,
                     required::ReadProtectionExport(*file));
    Append(all, exported);
  }
  for (const std::string& name : names) all.push_back({name});

  std::vector<catalog::RequiredCheck> checks;
  for (const catalog::RequiredCheck& check : all) {
    if (FindByName(checks, check.name) == nullptr) checks.push_back(check);
  }
  return checks;
}

namespace {

absl::StatusOr<plan::Scenario> NamedScenario(const ScenarioOptions& given,
                                             std::span<const planner::Project* const> projects) {
  plan::Scenario scenario;
  if (given.named) {
    const std::vector<plan::Scenario> all = planner::OrdinaryScenarios(projects);
    const plan::Scenario* found = FindByName(all, *given.named);
    if (found == nullptr)
      return absl::InvalidArgumentError(UnknownName("scenario", *given.named, NamesOf(all)));
    scenario = *found;
  }
  if (const auto event = given.Event()) RETURN_IF_ERROR(plan::SetEvent(*event, scenario));
  if (given.type) RETURN_IF_ERROR(plan::SetActivityType(*given.type, scenario));
  if (given.cron) RETURN_IF_ERROR(plan::SetCron(*given.cron, scenario));
  if (given.ref) scenario.ref = plan::FullRef(*given.ref);
  if (given.base) scenario.base = absl::StripPrefix(*given.base, plan::kBranchPrefix);
  Append(scenario.labels, given.labels);
  for (const std::string& input : given.inputs)
    RETURN_IF_ERROR(Prefixed("--input", plan::AddInput(input, scenario)));
  if (!given.named) scenario.name = evaluate::NameScenario(scenario, projects.back()->repository);
  return scenario;
}

}  // namespace

std::optional<std::string> ScenarioOptions::Event() const {
  if (event || named) return event;
  if (cron) return std::string(plan::kSchedule);
  if (!inputs.empty()) return std::string(plan::kWorkflowDispatch);
  if (base || type || fork || !labels.empty()) return std::string(plan::kPullRequest);
  return ref ? std::optional(std::string(plan::kPush)) : std::nullopt;
}

absl::StatusOr<plan::Scenario> ScenarioOptions::ToReplay(
    std::span<const planner::Project* const> projects) const {
  if (changed_files || about_matrices()) {
    return absl::InvalidArgumentError(
        "--replay cannot be used with --changed, --changed-since, --matrix or --target-os");
  }
  ScenarioOptions given = *this;
  if (!names_one()) given.event = plan::kPullRequest;
  ASSIGN_OR_RETURN(plan::Scenario scenario, NamedScenario(given, projects));
  RETURN_IF_ERROR(Refine(scenario));
  return scenario;
}

absl::Status ScenarioOptions::Refine(plan::Scenario& scenario) const {
  if (changed_files) scenario.changed_files = changed_files;
  scenario.from_fork |= fork;
  for (const std::string& value : context)
    RETURN_IF_ERROR(Prefixed("--context", plan::AddContext(value, scenario)));
  for (const std::string& output : assumptions)
    RETURN_IF_ERROR(Prefixed("--assume", plan::AddAssumption(output, scenario)));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<plan::Scenario>> ScenarioOptions::Choose(
    std::span<const planner::Project* const> projects, const Snapshot& snapshot) {
  if (event) RETURN_IF_ERROR(plan::CheckEvent(*event));
  if (!changed_files) {
    ASSIGN_OR_RETURN(changed_files, ChangedFiles(snapshot, changed, changed_since));
  }
  if (about_matrices()) return planner::MatrixScenarios(projects, focus());

  std::vector<plan::Scenario> scenarios(1);
  if (names_one()) {
    ASSIGN_OR_RETURN(scenarios[0], NamedScenario(*this, projects));
  }
  // Only what the flags add is checked, since a catalog may refer to workflows that are not loaded.
  plan::Scenario flagged{.event = scenarios[0].event};
  if (!inputs.empty()) flagged.inputs = scenarios[0].inputs;
  RETURN_IF_ERROR(Refine(flagged));
  RETURN_IF_ERROR(planner::CheckSettings(projects, flagged));
  if (!names_one()) scenarios = planner::OrdinaryScenarios(projects);
  for (plan::Scenario& scenario : scenarios) RETURN_IF_ERROR(Refine(scenario));
  return scenarios;
}

}  // namespace muster::api
