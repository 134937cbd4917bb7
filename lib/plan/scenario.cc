#include "lib/plan/scenario.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/cron/cron.h"
#include "lib/plan/events.h"

namespace muster::plan {
namespace {

using Halves = std::pair<std::string, std::string>;

absl::StatusOr<Halves> SplitAssignment(std::string_view text, std::string_view form) {
  Halves halves = absl::StrSplit(text, absl::MaxSplits('=', 1));
  if (absl::StrContains(text, '=') && !halves.first.empty()) return halves;
  return absl::InvalidArgumentError(absl::StrCat("expected ", form, ", but got ", Quote(text)));
}

}  // namespace

std::string FullRef(std::string_view ref) {
  return absl::StrCat(ref.starts_with("refs/") ? "" : kBranchPrefix, ref);
}

absl::Status SetEvent(std::string_view event, Scenario& scenario) {
  RETURN_IF_ERROR(CheckEvent(event));
  scenario.event = event;
  return absl::OkStatus();
}

absl::Status SetActivityType(std::string_view type, Scenario& scenario) {
  const Event* event = FindEvent(scenario.event);
  if (event != nullptr && event->name != "repository_dispatch" &&
      !Contains(event->activity_types, type)) {
    return Prefixed(event->name, absl::InvalidArgumentError(
                                     UnknownName("activity type", type, event->activity_types)));
  }
  scenario.activity_type = type;
  return absl::OkStatus();
}

absl::Status SetCron(std::string_view text, Scenario& scenario) {
  ASSIGN_OR_RETURN(const cron::Cron parsed, cron::Cron::Parse(text));
  if (scenario.event != kSchedule)
    return absl::InvalidArgumentError("only the schedule event has a cron");
  scenario.cron = parsed.text();
  return absl::OkStatus();
}

absl::Status AddInput(std::string_view text, Scenario& scenario) {
  ASSIGN_OR_RETURN(scenario.inputs.emplace_back(), SplitAssignment(text, "NAME=VALUE"));
  return absl::OkStatus();
}

absl::Status AddContext(std::string_view text, Scenario& scenario) {
  ASSIGN_OR_RETURN(const Halves halves, SplitAssignment(text, "PATH=VALUE"));
  const auto& [path, value] = halves;
  const std::vector<std::string> keys = absl::StrSplit(path, '.');
  const bool whole = keys.size() > 1 && !Contains(keys, "");
  // These have settings of their own, from which other values follow.
  if (whole && keys[0] == "inputs") return AddInput(text.substr(keys[0].size() + 1), scenario);
  if (whole && keys[0] == "needs" && keys.size() == 4 && keys[2] == "outputs") {
    return AddAssumption(absl::StrCat(keys[1], ".", keys[3], "=", value), scenario);
  }
  if (path == "github.ref" && !scenario.open) scenario.ref = FullRef(value);
  if (path == "github.event.action") scenario.activity_type = value;
  if (path == "github.repository")
    scenario.context.emplace_back("github.repository_owner", value.substr(0, value.find('/')));

  const bool is_result = keys.size() == 3 && keys[0] == "needs" && keys[2] == "result";
  const std::vector<std::string> results = {"success", "failure", "skipped", "cancelled"};
  if (is_result && !Contains(results, value))
    return absl::InvalidArgumentError(UnknownName("result", value, results));
  if (!path.ends_with("()") &&
      (!whole || (keys[0] != "github" && keys[0] != "vars" && !is_result))) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quote(path),
        " is not a path under github, vars or inputs, nor needs.JOB.result or FUNCTION()"));
  }
  scenario.context.push_back(halves);
  return absl::OkStatus();
}

absl::Status AddAssumption(std::string_view text, Scenario& scenario) {
  constexpr std::string_view kForm = "[WORKFLOW:]JOB.OUTPUT=VALUE";
  ASSIGN_OR_RETURN(const Halves halves, SplitAssignment(text, kForm));
  const size_t colon = halves.first.rfind(':');
  const bool placed = colon != std::string::npos;
  const std::vector<std::string> names =
      absl::StrSplit(halves.first.substr(placed ? colon + 1 : 0), '.');
  if (names.size() != 2 || Contains(names, ""))
    return SplitAssignment(halves.first, kForm).status();
  scenario.assumptions.push_back(
      {placed ? halves.first.substr(0, colon) : "", names[0], names[1], halves.second});
  return absl::OkStatus();
}

void AddSettings(const Scenario& settings, Scenario& scenario) {
  Append(scenario.context, settings.context);
  Append(scenario.assumptions, settings.assumptions);
}

bool NamesWorkflow(std::string_view given, std::string_view path) {
  absl::ConsumePrefix(&given, "./");
  if (given == path || path.ends_with(absl::StrCat("/", given))) return true;
  return given.ends_with(absl::StrCat("/", path));
}

absl::Status CheckRepositoryName(std::string_view name) {
  const std::vector<std::string_view> parts = absl::StrSplit(name, '/');
  if (parts.size() == 2 && !Contains(parts, "")) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a repository is named OWNER/NAME, not ", Quote(name)));
}

}  // namespace muster::plan
