#include "lib/plan/scenario.h"

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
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

namespace muster::plan {
namespace {

struct EventRow {
  std::string_view name;
  std::string_view activity_types;
  std::string_view payload_keys;
};

constexpr std::string_view kEdits = "created edited deleted";
constexpr std::string_view kPullRequestTypes =
    "opened synchronize reopened assigned unassigned labeled unlabeled edited closed "
    "converted_to_draft locked unlocked enqueued dequeued milestoned demilestoned ready_for_review "
    "review_requested review_request_removed auto_merge_enabled auto_merge_disabled stacked";
constexpr std::string_view kPullRequestKeys =
    "pull_request number label before after changes assignee milestone reason requested_reviewer "
    "requested_team";

constexpr auto kRows = std::to_array<EventRow>({
    {kPullRequest, kPullRequestTypes, kPullRequestKeys},
    {kPush, "",
     "ref before after base_ref commits compare created deleted forced head_commit pusher"},
    {kSchedule, "", "schedule workflow"},
    {kWorkflowDispatch, "", "inputs ref workflow"},
    {kMergeGroup, "checks_requested", "merge_group"},
    {kPullRequestTarget, kPullRequestTypes, kPullRequestKeys},
    {"branch_protection_rule", kEdits, "rule changes"},
    {"check_run", "completed created rerequested requested_action", "check_run requested_action"},
    {"check_suite", "completed", "check_suite"},
    {"create", "", "ref ref_type description master_branch pusher_type"},
    {"delete", "", "ref ref_type pusher_type"},
    {"deployment", "", "deployment workflow workflow_run"},
    {"deployment_status", "", "deployment deployment_status check_run workflow workflow_run"},
    {"discussion",
     "created edited deleted transferred pinned unpinned labeled unlabeled locked unlocked "
     "category_changed answered unanswered",
     "discussion label changes answer old_answer"},
    {"discussion_comment", kEdits, "discussion comment changes"},
    {"fork", "", "forkee"},
    {"gollum", "", "pages"},
    {"image_version", "created ready deleted", "image_version"},
    {"issue_comment", kEdits, "issue comment changes"},
    {"issues",
     "opened edited deleted transferred pinned unpinned closed reopened assigned unassigned "
     "labeled "
     "unlabeled locked unlocked milestoned demilestoned field_added field_removed typed untyped",
     "issue label assignee milestone changes"},
    {"label", kEdits, "label changes"},
    {"milestone", "created closed opened edited deleted", "milestone changes"},
    {"page_build", "", "build id"},
    {"project", "created closed reopened edited deleted", "project changes"},
    {"project_card", "created moved converted edited deleted", "project_card changes"},
    {"project_column", "created updated moved deleted", "project_column changes"},
    {"public", "", ""},
    {"pull_request_comment", kEdits, "issue comment changes"},
    {"pull_request_review", "submitted edited dismissed", "pull_request review changes"},
    {"pull_request_review_comment", kEdits, "pull_request comment changes"},
    {"registry_package", "published updated", "registry_package"},
    {"release", "published unpublished created edited deleted prereleased released",
     "release changes"},
    {"repository_dispatch", "", "branch client_payload"},
    {"status", "", "branches commit context description id name sha state target_url"},
    {"watch", "started", ""},
    {kWorkflowCall, "", "inputs"},
    {kWorkflowRun, "requested completed in_progress", "workflow workflow_run"},
});

std::vector<std::string> Words(std::string_view text) {
  return absl::StrSplit(text, ' ', absl::SkipEmpty());
}

}  // namespace

const std::vector<Event>& Events() {
  static const absl::NoDestructor<std::vector<Event>> events([] {
    std::vector<Event> all;
    all.reserve(kRows.size());
    for (const EventRow& row : kRows) {
      all.push_back({std::string(row.name), Words(row.activity_types), Words(row.payload_keys)});
    }
    return all;
  }());
  return *events;
}

const Event* FindEvent(std::string_view name) { return FindByName(Events(), name); }

absl::Status CheckEvent(std::string_view name) {
  if (FindEvent(name) != nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError(UnknownName("event", name, NamesOf(Events())));
}

bool IsPullRequest(std::string_view event) {
  return event == kPullRequest || event == kPullRequestTarget;
}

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
