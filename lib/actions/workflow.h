#ifndef MUSTER_LIB_ACTIONS_WORKFLOW_H_
#define MUSTER_LIB_ACTIONS_WORKFLOW_H_

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/actions/glob.h"
#include "lib/actions/matrix.h"
#include "lib/actions/template.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/cron/cron.h"
#include "lib/expr/syntax.h"

namespace muster::actions {

inline bool IsWorkflowFile(std::string_view path) {
  return path.ends_with(".yml") || path.ends_with(".yaml");
}

// A name with the place where it is written.
struct Word {
  std::string name;
  Location location;
};

// `branches`, `tags` or `paths`, or the `-ignore` form of one.
struct GlobFilter {
  std::string key;
  bool ignores = false;
  std::vector<Glob> globs;
  Location location;
};

struct Schedule {
  cron::Cron cron;
  std::string timezone;  // Empty for UTC.
  Location location;
};

struct Input {
  std::string name;
  std::string type = "string";
  bool required = false;
  std::optional<Template> fallback;
  std::vector<std::string> options;
  Location location;
  bool shapes_jobs = false;  // More than steps read it, or steps that compute an output.
};

// An output of a job or a workflow, or an input that a caller passes.
struct Binding {
  std::string name;
  Template value;
  Location location;

  // For a job's output: a hash of the steps that compute it, and the paths that they read from
  // `inputs`, `needs` and `matrix`.
  size_t steps_hash = 0;
  std::vector<std::string> steps_read;
};

struct Trigger {
  std::string name;  // The event.
  Location location;
  std::vector<std::string> types;  // Empty for the event's defaults.
  std::optional<GlobFilter> branches;
  std::optional<GlobFilter> tags;
  std::optional<GlobFilter> paths;
  std::vector<std::string> workflows;
  std::vector<Schedule> schedules;
  std::vector<Input> inputs;
  std::vector<Input> secrets;
  std::vector<Binding> outputs;
};

struct Permissions {
  enum class Access { kNone, kRead, kWrite };

  Access all = Access::kNone;  // From `read-all` or `write-all`.
  std::map<std::string, Access> scopes;
  Location location;
};

struct Workflow;

// An input of a called workflow, and what one call does with it.
struct Argument {
  const Input* input = nullptr;
  const Binding* passed = nullptr;  // Null if the input is left to its default.
  bool matters = true;              // False if its value changes no job and cannot fail the run.
};

// `uses`, and what goes with it.
struct Call {
  std::string target;      // As written.
  std::string repository;  // Empty for one in the same repository.
  std::string path;
  std::string ref;
  Location location;
  std::vector<Binding> with;
  std::vector<Word> secrets;
  bool inherits_secrets = false;

  // Set when the call is linked. Null for a remote workflow that is not at hand.
  const Workflow* callee = nullptr;
  std::vector<Argument> arguments;
  bool read_at_its_ref = true;
};

struct Job {
  bool AsksHowNeedsEnded() const { return checks_status && !needs.empty(); }

  std::string name;  // The id.
  Location location;
  std::optional<Template> display_name;
  std::vector<size_t> needs;  // Positions in the workflow's jobs.
  std::optional<Template> condition;
  bool checks_status = false;  // The condition calls success(), always() or the like.
  std::optional<Template> strategy;
  std::shared_ptr<const Matrix> constant_matrix;  // Expanded once, if it holds no expression.
  std::optional<Template> runs_on;
  std::optional<Template> timeout;
  std::optional<Template> concurrency;
  std::optional<Permissions> permissions;
  std::vector<Binding> outputs;
  std::optional<Call> call;
};

struct Workflow {
  const Trigger* On(std::string_view event) const { return FindByName(triggers, event); }

  std::string path;  // From the repository's root; a remote one's starts with OWNER/NAME.
  bool remote = false;
  std::string name;
  std::vector<Trigger> triggers;
  std::optional<Template> concurrency;
  std::optional<Permissions> permissions;
  std::vector<Job> jobs;
  std::vector<size_t> order;  // Positions in `jobs`, each after all that it needs.

  // Every expression outside of steps.
  std::vector<std::shared_ptr<const expr::Node>> expressions;

  // The inputs that any expression reads, in lower case. "*" if one reads them as a whole.
  absl::flat_hash_set<std::string> inputs_read;
};

}  // namespace muster::actions

#endif  // MUSTER_LIB_ACTIONS_WORKFLOW_H_
