#ifndef MUSTER_LIB_PLAN_EVENTS_H_
#define MUSTER_LIB_PLAN_EVENTS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace muster::plan {

inline constexpr std::string_view kMergeGroup = "merge_group";
inline constexpr std::string_view kPullRequest = "pull_request";
inline constexpr std::string_view kPullRequestTarget = "pull_request_target";
inline constexpr std::string_view kPush = "push";
inline constexpr std::string_view kSchedule = "schedule";
inline constexpr std::string_view kWorkflowCall = "workflow_call";
inline constexpr std::string_view kWorkflowDispatch = "workflow_dispatch";
inline constexpr std::string_view kWorkflowRun = "workflow_run";

// Something that can start a workflow.
struct Event {
  std::string name;
  std::vector<std::string> activity_types;

  // The top-level keys of its payload, beside those that all payloads share.
  std::vector<std::string> payload_keys;
};

// GitHub's events, the everyday ones first.
const std::vector<Event>& Events();

// Null if there is no such event.
const Event* FindEvent(std::string_view name);

// Fails with a spelling suggestion unless there is such an event.
absl::Status CheckEvent(std::string_view name);

// True for pull_request and pull_request_target.
bool IsPullRequest(std::string_view event);

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_EVENTS_H_
