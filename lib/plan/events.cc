#include "lib/plan/events.h"

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/status/status.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"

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

}  // namespace muster::plan
