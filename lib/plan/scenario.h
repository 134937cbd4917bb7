// GitHub's events, and scenarios: an event with the ref, inputs and other settings that it has.

#ifndef MUSTER_LIB_PLAN_SCENARIO_H_
#define MUSTER_LIB_PLAN_SCENARIO_H_

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "lib/base/changes.h"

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

// Returns null if there is no such event.
const Event* FindEvent(std::string_view name);

// Fails with a spelling suggestion unless there is such an event.
absl::Status CheckEvent(std::string_view name);

// Returns true for pull_request and pull_request_target.
bool IsPullRequest(std::string_view event);

using Assignments = std::vector<std::pair<std::string, std::string>>;

struct AssumedOutput {
  std::string workflow;  // Empty for any.
  std::string job;
  std::string name;
  std::string value;
};

// One situation in which workflows may run. A setting that is absent takes its default.
struct Scenario {
  std::string name;
  std::string event;
  std::optional<std::string> activity_type;
  std::optional<std::string> ref;   // In full, such as refs/heads/main.
  std::string ref_pattern;          // The branch or tag filter that `ref` is a sample of.
  std::optional<std::string> base;  // A branch name.
  std::optional<std::string> cron;
  std::optional<std::string> timezone;
  SharedChanges changed_files;  // Null if they are not known.
  std::vector<std::string> labels;
  bool from_fork = false;
  Assignments inputs;
  Assignments context;
  std::vector<AssumedOutput> assumptions;

  // Set when the scenario is about one catalog matrix, and not about workflows.
  std::string matrix;
  std::string target_os;

  // In an open scenario the activity type, the base, labels and inputs are unknown, and `ref` is
  // only how the ref starts. It stands for every occurrence of its event.
  bool open = false;

  // It only serves to find out which checks report before a merge.
  bool for_merging = false;
};

// What Muster makes up for an ordinary pull request.
inline constexpr std::string_view kSampleAuthor = "contributor";
inline constexpr std::string_view kSampleFork = "contributor/fork";
inline constexpr std::string_view kSampleBranch = "topic";
inline constexpr std::string_view kSampleTitle = "Change something";
inline constexpr std::string_view kSampleBody = "This says why.";

inline constexpr std::string_view kBranchPrefix = "refs/heads/";
inline constexpr std::string_view kTagPrefix = "refs/tags/";

// Puts refs/heads/ before a name that does not start with refs/.
std::string FullRef(std::string_view ref);

// These add one setting as a flag or a catalog spells it, or say what is wrong with it.
absl::Status SetEvent(std::string_view event, Scenario& scenario);
absl::Status SetActivityType(std::string_view type, Scenario& scenario);
absl::Status SetCron(std::string_view text, Scenario& scenario);
absl::Status AddInput(std::string_view text, Scenario& scenario);    // NAME=VALUE
absl::Status AddContext(std::string_view text, Scenario& scenario);  // PATH=VALUE
absl::Status AddAssumption(std::string_view text,
                           Scenario& scenario);  // [WORKFLOW:]JOB.OUTPUT=VALUE

// Adds the context values and assumptions of `settings`.
void AddSettings(const Scenario& settings, Scenario& scenario);

// Returns whether `path` is the workflow that a user means by a path or a base name.
bool NamesWorkflow(std::string_view given, std::string_view path);

// Fails unless the text is OWNER/NAME.
absl::Status CheckRepositoryName(std::string_view name);

}  // namespace muster::plan

#endif  // MUSTER_LIB_PLAN_SCENARIO_H_
