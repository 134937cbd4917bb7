// The parsed form of a workflow file: its triggers, jobs and steps, with expressions unevaluated.

#ifndef MUSTER_LIB_WORKFLOW_WORKFLOW_H_
#define MUSTER_LIB_WORKFLOW_WORKFLOW_H_

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/cron/cron.h"
#include "lib/expr/syntax.h"
#include "lib/glob/glob.h"
#include "lib/plan/definition.h"
#include "lib/plan/plan.h"
#include "lib/workflow/template.h"
#include "lib/yaml/document.h"

namespace muster::workflow {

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
  bool Admits(std::string_view name) const { return glob::Selects(globs, name) != ignores; }

  std::string key;
  bool ignores = false;
  std::vector<glob::Glob> globs;
  std::vector<Location> places;  // The location of each glob.
  // For each pattern whose meaning is unknown, this has a glob for the most that it could match.
  std::vector<glob::Glob> doubtful;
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
};

// An output, a variable, or an input that is passed.
struct Binding {
  std::string name;
  Template value;
  Location location;
};

struct Trigger {
  // A trigger that filters only tags runs for no branch.
  bool TakesBranch(std::string_view branch) const {
    return branches ? branches->Admits(branch) : !tags;
  }

  std::string name;  // The event.
  Location location;
  std::vector<std::string> types;  // Empty for the event's defaults.
  std::optional<GlobFilter> branches;
  std::optional<GlobFilter> tags;
  std::optional<GlobFilter> paths;
  std::vector<Word> workflows;
  std::vector<plan::UpstreamWorkflow> upstreams;  // Set from `workflows` by linking.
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
  const Binding* passed = nullptr;      // Null if the input is left to its default.
  std::optional<expr::Value> constant;  // Its value, if no expression gives it.
};

// A job's call of a reusable workflow: its `uses`, `with` and `secrets`.
struct Call {
  std::string target;      // As written.
  std::string repository;  // Empty for one in the same repository.
  std::string path;
  std::string ref;
  Location location;
  std::vector<Binding> with;
  std::vector<Word> secrets;
  bool inherits_secrets = false;
  bool unreadable = false;  // It stands for a job with errors, and is never linked.

  // Set when the call is linked. Null for a remote workflow that is not available.
  const Workflow* callee = nullptr;
  std::vector<Argument> arguments;
  bool read_at_its_ref = true;
};

struct Concurrency {
  Template group;
  std::string written;
  std::optional<Template> cancels;
  std::optional<Location> queue;  // That of `queue: max`.
};

// How a `run` step starts.
struct RunOptions {
  std::optional<Template> shell;
  std::optional<Template> working_directory;
};

// The steps of a `parallel` group are steps of the job, in the background. The last awaits them
// all.
struct Step {
  // Whether it is a `wait`, a `wait-all` or a `cancel`.
  bool OnlyWaits() const { return !run && uses.empty(); }

  // Names the step for a message, as in "step 'plan'": by its id, its name or else its line.
  std::string Title() const {
    if (id.empty() && name.empty()) return absl::StrCat("the step on line ", location.line());
    return "step " + Quote(id.empty() ? name : id);
  }

  std::string id;
  std::string name;
  Location location;
  std::optional<Template> condition;
  std::vector<Binding> env;
  std::optional<Template> run;
  RunOptions options;
  std::string uses;
  Location uses_location;
  std::vector<Binding> with;
  std::optional<Template> continues_on_error;
  size_t digest = 0;  // A hash of everything but its name.

  bool in_action = false;  // It is a step of a composite action.
  bool background = false;
  bool cancelled = false;  // A `cancel` names it before anything waits for it.
  // The positions of the background steps whose results become visible after this step.
  std::vector<size_t> awaits;
};

// An expression anywhere in a job.
struct Expression {
  std::shared_ptr<const expr::Node> root;
  std::string key;  // The job's key that it stands under, or its step's.
  std::optional<size_t> step;
};

// A job as it is written.
struct JobSpec {
  // Whether an error makes it uncertain when it runs, or which jobs it needs.
  bool HasBrokenCondition() const { return condition && condition->constant.is_unknown(); }

  bool AsksHowNeedsEnded() const { return checks_status && !needs.empty(); }

  std::string name;  // The id.
  Location location;
  std::shared_ptr<plan::Definition> definition;  // What plans keep of it.
  std::optional<Template> display_name;
  std::vector<size_t> needs;           // Positions in the workflow's jobs.
  std::vector<size_t> indirect_needs;  // Further ancestors that its `if` names.
  std::optional<Template> condition;
  bool checks_status = false;  // The condition calls success(), always() or the like.
  std::optional<Template> strategy;
  std::shared_ptr<const plan::Matrix> constant_matrix;  // Expanded once, if it holds no expression.
  std::optional<Template> runs_on;
  std::optional<Template> timeout;
  std::optional<Template> continues_on_error;
  std::optional<Template> environment;  // Its name.
  std::optional<Concurrency> concurrency;
  std::optional<Permissions> permissions;
  std::vector<Binding> env;
  RunOptions defaults;
  bool in_container = false;
  std::vector<std::string> container_variables;  // The names in the container's `env`.
  std::vector<Step> steps;
  std::vector<Binding> outputs;
  std::optional<Call> call;
  std::vector<Expression> expressions;

  bool has_errors = false;  // The fields that they affect are unknown; see Recover().
};

struct Workflow {
  // How far the errors of its file reach. Each level includes those before it.
  enum class Damage { kNone, kSomeParts, kTriggerSettings, kEvents };

  const std::string& title() const { return name.empty() ? path : name; }
  const Trigger* On(std::string_view event) const { return FindByName(triggers, event); }

  // Returns the positions of all the jobs that a job needs, directly or not, in ascending order.
  std::vector<size_t> AncestorsOf(const JobSpec& job) const;

  std::string path;  // From the repository's root; a remote one's starts with OWNER/NAME.
  std::shared_ptr<const SourceFile> source;
  std::shared_ptr<const yaml::Document> document;
  Damage damage = Damage::kNone;
  bool remote = false;
  // The repository that `$/` means in a remote workflow. `files` is null if it may not be read.
  struct Home {
    std::shared_ptr<const FileTree> files;
    std::string repository;
    std::string ref;
  } home;
  std::string name;
  std::vector<Trigger> triggers;
  std::optional<Concurrency> concurrency;
  std::optional<Permissions> permissions;
  std::vector<Binding> env;
  RunOptions defaults;
  std::vector<JobSpec> jobs;
  std::vector<size_t> order;  // Positions in `jobs`, each after all that it needs.

  // Those that can shape the jobs.
  std::vector<std::shared_ptr<const expr::Node>> expressions;

  // The inputs that any expression reads, in lower case. "*" if one reads them as a whole.
  absl::flat_hash_set<std::string> inputs_read;
  // The errors about permissions that keep its runs from starting. Linking sets them.
  Diagnostics withheld_permissions;
};

}  // namespace muster::workflow

#endif  // MUSTER_LIB_WORKFLOW_WORKFLOW_H_
