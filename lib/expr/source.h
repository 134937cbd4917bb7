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

// What a step's output is computed from, such as a script: a name for people, and a digest. What
// follows a line break in a name only keeps it apart from others.
using InputDigests = std::map<std::string, size_t>;

// Why a run of steps is not believed.
struct UnreliableRun {
  std::string why;
  std::string log;  // The end of what the step printed.
};

// The last step that an output rests on.
struct DecidingStep {
  std::string title;
  Location location;
  std::optional<UnreliableRun> doubt;  // Absent if it was not tried, but could be.
};

// Something that Muster cannot know from the files, such as a step's output.
struct Source {
  // What it tells about, and so what it is the same for.
  enum class Kind {
    kOther,
    kRepository,  // Its name, its settings and its variables.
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
    kStep,   // What only a running job has. Such a name minds case.
  };

  std::string name;
  std::string hint;  // How the user can settle it.
  Location location;
  // The steps and files that compute it, so that an edit to them shows. Null if no step does.
  std::shared_ptr<const InputDigests> input_digests;
  std::shared_ptr<const DecidingStep> step;  // Null if --run-steps has no bearing on it.
  Kind kind = Kind::kOther;
  std::string reader;  // Tells it from another of the same name, which another job reads.
};

using Sources = std::vector<std::shared_ptr<const Source>>;

// Adds those whose names are new, in whatever case.
void MergeSources(Sources& sources, const Sources& more);

// Whether any of them, or all, are of one of these kinds.
bool AnyIs(const Sources& sources, std::initializer_list<Source::Kind> kinds);
bool AllAre(const Sources& sources, std::initializer_list<Source::Kind> kinds);

}  // namespace muster::expr

#endif  // MUSTER_LIB_EXPR_SOURCE_H_
