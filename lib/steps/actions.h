// The table of the actions that Muster knows, and the models that give the outputs of some.

#ifndef MUSTER_LIB_STEPS_ACTIONS_H_
#define MUSTER_LIB_STEPS_ACTIONS_H_

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/base/changes.h"
#include "lib/base/source.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {

// The purpose of an action. A fork has the role of its original.
enum class Role {
  kOther,
  kCheckout,
  kUpload,
  kDownload,
  kCache,
  kSetup,     // It installs a tool.
  kLogin,     // It logs in to a registry of images.
  kReport,    // It publishes the results of tests.
  kMonitor,   // It watches the runner.
  kAllGreen,  // It fails unless the jobs that it is given succeeded.
  kScript,    // It runs the JavaScript in its input `script`.
  kPathsFilter,
  kChangedFiles,
  kSkipDuplicates,
  kCiTrigger,
};

// Something that an action or a command asks of GitHub.
struct Request {
  enum class Makes { kNothing, kTag, kRelease };
  // Where its token comes from: the step, or an earlier step that logged git or Docker in.
  enum class Login { kInputs, kVariable, kCheckout, kRegistry };

  std::string_view name;    // The action, or the first words of the command.
  std::string_view scopes;  // It needs `write` for each. Of "a|b", one is enough.
  Makes makes = Makes::kNothing;
  Login login = Login::kInputs;
};

// Takes a step's `uses`, or the first words of a command. Returns null for one that is not listed.
const Request* FindRequest(std::string_view name);

// The input that names an artifact, and the name if that input is not given.
struct ArtifactInput {
  std::string_view input;
  std::string_view usual;
};

struct Transfer {
  std::string_view action;
  std::optional<ArtifactInput> upload;
  std::optional<ArtifactInput> download;  // The usual name "*" stands for all artifacts.
};

// Returns null unless the action is known to upload or download artifacts.
const Transfer* FindTransfer(std::string_view uses);

// These take a step's `uses`.
Role RoleOf(std::string_view uses);

// Whether later steps can run without the action: it is modelled, sets up a tool that the machine's
// own replaces, or leaves nothing behind.
bool CanBeLeftOut(std::string_view uses);

// Whether the action is known not to change the workflow's variables.
bool LeavesVariablesAlone(std::string_view uses);

// Whether an output is 'true' or 'false'.
bool IsBooleanOutput(std::string_view uses, std::string_view name);

// Returns why a sandbox run stops at this step: "uses x, which is not run".
std::string UsesAnAction(const workflow::Step& step);

// Whether a checkout takes the commit that the run is for, or its pull request's head. `inputs` are
// its `with`, evaluated.
bool ChecksOutThisChange(const expr::Object& inputs, const expr::Scope& scope);

// Returns an input as text, or an empty string if it is not given.
std::string InputText(const expr::Object& inputs, std::string_view name);

// A step that uses an action, with all that the action can see.
struct ActionCall {
  std::string_view uses;  // As written: OWNER/NAME@REF.
  Location location;      // Of `uses`. A comment on its line may name the version of a commit.
  // The step's `with`. Each value is a string or an unknown, and knows where it is written.
  const expr::Object& inputs;
  const expr::Value& github;  // The context.
  // The files that the pull request or the push changes. Null if they are not known.
  const Changes* changed_files;
  // Reads a file of the workspace. Returns null if it is missing, or its content is not known.
  absl::FunctionRef<const SourceFile*(const std::string& path)> read;

  // The workflow cannot have run on these commits before.
  bool is_first_run = false;
};

struct ActionResult {
  // Each is a string or an unknown. A missing one is unset, unless `outputs.rest` stands for it.
  expr::Object outputs;
  // For --why: what decided an output, by its name.
  std::vector<std::pair<std::string, plan::Reason>> reasons;
};

using Version = std::array<int, 3>;

// How an action gives its outputs.
struct ActionModel {
  // A range of releases that behave alike.
  struct Span {
    Version first;
    Version last;
  };

  // A moving tag, a branch or the start of a commit's id, and the release that it acts as.
  struct Ref {
    std::string_view name;
    Version version;
  };

  std::vector<Span> spans;
  std::vector<Ref> refs;
  // Computes the outputs, or nullopt if it cannot. `version` is the first of a span.
  std::optional<ActionResult> (*run)(const ActionCall& call, Version version) = nullptr;
};

// These are defined in paths_filter.cc, changed_files.cc and skip_actions.cc.
ActionModel PathsFilterModel();
ActionModel ChangedFilesModel();
ActionModel CiTriggerModel();
ActionModel SkipDuplicatesModel();

// Returns the changed files as an array of their paths, or as an unknown if `changes` is null.
expr::Value ChangedFiles(const Changes* changes);

// Returns nullopt for an action, a version or a use of it that is not modelled.
std::optional<ActionResult> RunKnownAction(const ActionCall& call);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_ACTIONS_H_
