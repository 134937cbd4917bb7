// Compares the workflows of two versions of a repository as they are written: which file is which,
// which job is which, and which keys differ. Plans then show the effect.

#ifndef MUSTER_LIB_DIFF_DEFINITIONS_H_
#define MUSTER_LIB_DIFF_DEFINITIONS_H_

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/base/file_tree.h"
#include "lib/diff/keys.h"
#include "lib/diff/triggers.h"
#include "lib/workflow/library.h"

namespace muster::workflow {
class Library;
}  // namespace muster::workflow

namespace muster::diff {

// A workflow file or a job that comes, goes, or gets another name or file.
struct Move {
  std::optional<Owner> before;
  std::optional<Owner> after;
};

// An edited action of the repository itself.
struct ActionEdit {
  std::string folder;
  std::vector<std::string> files;  // From the folder.
  std::vector<Owner> users;        // Directly, or through other actions.
};

// A token that can do more than it could.
struct WiderPermissions {
  Owner owner;
  std::vector<std::string> gained;  // Such as "contents: write". Empty if no limit is left.
};

struct Definitions {
  // Returns the move of a file or job that has this name before or after the change, or null.
  const Move* MoveOf(const Owner& owner, bool after) const;

  // Returns what a file or job of one side is called on the other, or else its own name.
  Owner Counterpart(const Owner& owner, bool after) const;

  std::vector<Move> moves;
  std::map<std::pair<Owner, bool>, size_t> move_positions;

  std::vector<KeyEdit> keys;
  std::vector<EventEdit> events;
  std::vector<ActionEdit> actions;
  std::vector<WiderPermissions> wider_permissions;
  // The versions that steps pass to actions after the change, such as {"python-version", "3.9"}.
  std::set<std::pair<std::string, std::string>> step_inputs;
  std::set<std::string> edited_workflows;  // Their files differ, or those that they call.
};

// One version of a repository.
struct Version {
  const workflow::Library& library;
  const FileTree& files;
};

// The result points into the libraries.
Definitions CompareDefinitions(const Version& before, const Version& after);

// Returns the edited actions of `repository` that the workflows of another one use, at any ref.
std::vector<ActionEdit> CompareActionsOf(std::string_view repository, const FileTree& before,
                                         const FileTree& after, const workflow::Library& user);

}  // namespace muster::diff

#endif  // MUSTER_LIB_DIFF_DEFINITIONS_H_
