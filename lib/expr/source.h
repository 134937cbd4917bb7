// The source of an unknown: something that the files do not say, such as a step's output.

#ifndef MUSTER_LIB_EXPR_SOURCE_H_
#define MUSTER_LIB_EXPR_SOURCE_H_

#include <cstddef>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/source.h"

namespace muster::expr {

// Maps each thing that a step's output is computed from, such as a script, to its digest. The key
// is a name for people; anything after a line break in it only makes it unique.
using InputDigests = std::map<std::string, size_t>;

// Why the result of running steps is unreliable.
struct UnreliableRun {
  std::string why;
  std::string log;  // The end of what the step printed.
};

// The last step that an output depends on.
struct DecidingStep {
  std::string title;
  Location location;
  std::optional<UnreliableRun> unreliable_run;  // Absent if the step could be run, but was not.
};

struct Source {
  // What the source describes. This tells which jobs and runs see the same value.
  enum class Kind {
    kOther,
    kRepository,  // Its name and its settings.
    kVariable,    // One of `vars`.
    kWorkflow,    // The file that runs, with its ref.
    kJob,
    kRun,
    kRef,   // A branch or a tag.
    kBase,  // The branch that a pull request is to be merged into.
    kCommit,
    kPullRequest,  // Its number, its author, its labels and so on.
    kActivity,     // The event's activity type.
    kEvent,        // Anything else in the `github` context.
    kInput,
    kChangedFiles,
    kNeeds,  // An output or the result of another job.
    kStep,   // What only a running job has. Such a name is case-sensitive.
  };

  std::string name;
  std::string hint;  // How the user can give its value.
  Location location;
  // The steps and files that compute it, so that an edit to them shows. Null if no step does.
  std::shared_ptr<const InputDigests> input_digests;
  std::shared_ptr<const DecidingStep> step;  // Null if --run-steps has no bearing on it.
  Kind kind = Kind::kOther;
  std::string reader;  // The job that reads it, if the name means another value to each job.
};

using Sources = std::vector<std::shared_ptr<const Source>>;

// Appends the sources whose names are new, ignoring case.
void MergeSources(Sources& sources, const Sources& more);

// These return whether any of the sources, or all, are of one of these kinds.
bool AnyIs(const Sources& sources, std::initializer_list<Source::Kind> kinds);
bool AllAre(const Sources& sources, std::initializer_list<Source::Kind> kinds);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_SOURCE_H_
