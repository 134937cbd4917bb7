#include "lib/cli/scenario_flags.h"

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/host/named_files.h"
#include "lib/host/snapshot.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cli/flags.h"
#include "lib/evaluate/scenarios.h"
#include "lib/plan/events.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"
#include "lib/planner/scenarios.h"

namespace muster::cli {

void ScenarioFlags::Declare(Flags& flags) {
  flags.Heading("Scenario");
  flags.Text("-e,--event", "EVENT", event_, "Default: every scenario that the triggers imply");
  flags.Text("--scenario", "NAME", named_, "An implied scenario, or one that the catalog names");
  flags.Text("--type", "TYPE", type_, "The activity type, such as labeled");
  flags.Text("--ref", "REF", ref_,
             "A branch, or a full ref such as refs/tags/v1; default: the default branch");
  flags.Text("--base", "BRANCH", base_, "A pull request's base; default: the default branch");
  flags.Text("--cron", "CRON", cron_, "Default: every scheduled workflow is triggered");
  flags.Switch("--fork", fork_, "The pull request comes from a fork");
  flags.List("--label", "LABEL", labels_, "A pull request's label");
  flags.List("--input", "NAME=VALUE", inputs_, "A dispatch input");
  flags.List("--changed", "FILE", changed_,
             "Changed files, one on each line; default: they are unknown");
  flags.Input("--changed-since", "REV", changed_since_, "Take the changed files from git");
  flags.Number("--replay", "N", replay_, 1, 100'000,
               "Take the last N commits as typical pull requests");
  DeclareSettings(flags);
  flags.Input("--matrix", "NAME", matrix_, "Only this catalog matrix, and no workflows");
  flags.Text("--target-os", "OS", target_os_, "Only the catalog's matrices for this system");
}

void ScenarioFlags::DeclareSettings(Flags& flags) {
  flags.Heading("Scenario");
  flags.List("--context", "PATH=VALUE", context_, "A context value, such as vars.X");
  flags.List("--assume", "JOB.OUTPUT=VALUE", assumptions_,
             "A job's output; WORKFLOW: may come first");
}

std::optional<std::string> ScenarioFlags::Event() const {
  if (event_ || named_) return event_;
  if (cron_) return std::string(plan::kSchedule);
  if (!inputs_.empty()) return std::string(plan::kWorkflowDispatch);
  if (base_ || type_ || fork_ || !labels_.empty()) return std::string(plan::kPullRequest);
  return ref_ ? std::optional(std::string(plan::kPush)) : std::nullopt;
}

absl::StatusOr<plan::Scenario> ScenarioFlags::TheOne(
    std::span<const planner::Project* const> projects) const {
  plan::Scenario scenario;
  if (named_) {
    const std::vector<plan::Scenario> all = planner::OrdinaryScenarios(projects);
    const plan::Scenario* found = FindByName(all, *named_);
    if (found == nullptr)
      return absl::InvalidArgumentError(UnknownName("scenario", *named_, NamesOf(all)));
    scenario = *found;
  }
  if (const auto event = Event()) RETURN_IF_ERROR(plan::SetEvent(*event, scenario));
  if (type_) RETURN_IF_ERROR(plan::SetActivityType(*type_, scenario));
  if (cron_) RETURN_IF_ERROR(plan::SetCron(*cron_, scenario));
  if (ref_) scenario.ref = plan::FullRef(*ref_);
  if (base_) scenario.base = absl::StripPrefix(*base_, plan::kBranchPrefix);
  Append(scenario.labels, labels_);
  for (const std::string& input : inputs_)
    RETURN_IF_ERROR(Prefixed("--input", plan::AddInput(input, scenario)));
  if (!named_) scenario.name = evaluate::NameScenario(scenario, projects.back()->repository);
  return scenario;
}

absl::StatusOr<plan::Scenario> ScenarioFlags::ToReplay(
    std::span<const planner::Project* const> projects) const {
  if (changed_files_ || about_matrices()) {
    return absl::InvalidArgumentError(
        "--replay does not go with --changed, --changed-since, --matrix or --target-os");
  }
  ScenarioFlags flags = *this;
  if (!names_one()) flags.event_ = plan::kPullRequest;
  ASSIGN_OR_RETURN(plan::Scenario scenario, flags.TheOne(projects));
  RETURN_IF_ERROR(Refine(scenario));
  return scenario;
}

absl::Status ScenarioFlags::Refine(plan::Scenario& scenario) const {
  if (changed_files_) scenario.changed_files = changed_files_;
  scenario.from_fork = fork_;
  for (const std::string& value : context_)
    RETURN_IF_ERROR(Prefixed("--context", plan::AddContext(value, scenario)));
  for (const std::string& output : assumptions_)
    RETURN_IF_ERROR(Prefixed("--assume", plan::AddAssumption(output, scenario)));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<plan::Scenario>> ScenarioFlags::Choose(
    std::span<const planner::Project* const> projects, const Snapshot& snapshot) {
  if (event_) RETURN_IF_ERROR(plan::CheckEvent(*event_));
  ASSIGN_OR_RETURN(changed_files_, ChangedFiles(snapshot, changed_, changed_since_));
  if (about_matrices()) return planner::MatrixScenarios(projects, focus());

  std::vector<plan::Scenario> scenarios(1);
  if (names_one()) {
    ASSIGN_OR_RETURN(scenarios[0], TheOne(projects));
  }
  // Only what the flags add is checked, since a catalog may speak of workflows that are not loaded.
  plan::Scenario flagged{.event = scenarios[0].event};
  if (!inputs_.empty()) flagged.inputs = scenarios[0].inputs;
  RETURN_IF_ERROR(Refine(flagged));
  RETURN_IF_ERROR(planner::CheckSettings(projects, flagged));
  if (!names_one()) scenarios = planner::OrdinaryScenarios(projects);
  for (plan::Scenario& scenario : scenarios) RETURN_IF_ERROR(Refine(scenario));
  return scenarios;
}

}  // namespace muster::cli
