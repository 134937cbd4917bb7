// Code shared by the models of actions that filter changed files: inputs, filters and file sets.

#ifndef MUSTER_LIB_STEPS_CHANGE_FILTER_H_
#define MUSTER_LIB_STEPS_CHANGE_FILTER_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/base/changes.h"
#include "lib/base/source.h"
#include "lib/expr/value.h"
#include "lib/glob/picomatch.h"
#include "lib/plan/definition.h"
#include "lib/steps/actions.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::steps {

// Whether all of the call's inputs are among `names`, which are separated by spaces.
bool HasOnlyInputs(const ActionCall& call, std::string_view names);

// Returns an input without surrounding blanks, as an action reads it, or "" if it is not given.
expr::Value TrimmedInput(const ActionCall& call, std::string_view name);

// Returns a member of the `github` context by its dotted path, or an unknown.
expr::Value GithubValue(const ActionCall& call, std::string_view path);

// Returns whether the value is known, and is exactly this string.
bool IsText(const expr::Value& value, std::string_view text);

// Returns null if the path leaves the workspace, or the file cannot be read.
const SourceFile* ReadWorkspaceFile(const ActionCall& call, std::string_view path);

// Reads one entry of a YAML mapping from names to filters. Returns false if it is not modelled.
using FilterReader =
    absl::FunctionRef<bool(const std::string& name, const yaml::Node& rules, Location location)>;

// These return false unless every filter is read. The input must be a string. As in JavaScript, the
// items of a list are named by their positions.
bool ReadFiltersInFile(const SourceFile& file, FilterReader read);
bool ReadFiltersInInput(const expr::Value& input, FilterReader read);

// Flattens nested lists, and returns the nodes in them that are not lists.
std::vector<const yaml::Node*> Flattened(const yaml::Node& node);

// Formats a list as JSON.stringify does. The items must have no control characters.
std::string JsonList(std::span<const std::string> items);

// Returns the string "true" or "false", as an action writes it to an output.
expr::Value TrueOrFalse(const expr::Condition& condition);

// Says for --why whether a changed file matches. `filter` reads like "filter 'docs'".
plan::Reason MatchReason(std::string_view filter, std::span<const std::string> matches,
                         Location location);

// If the files are unknown, a filter with exclusions and more patterns than this becomes one
// condition. A condition for each pattern would repeat all the exclusions.
inline constexpr size_t kMostPatternsApart = 200;

// The files that an action looks at.
class ChangeSet {
 public:
  // Returns the event's changed files, or nullopt if a name is too odd to be matched reliably.
  static std::optional<ChangeSet> Given(const ActionCall& call);

  // Returns another set of files, which is unknown. `inputs` names the inputs that choose it.
  static ChangeSet Other(const ActionCall& call, std::string_view action,
                         std::span<const std::string_view> inputs);

  bool known() const { return changes_ != nullptr; }

  // Requires known().
  const Changes& changes() const { return *changes_; }

  // These make a condition and a text from unknown files. Both print as FUNCTION(ARGUMENTS).
  expr::Condition Term(std::string_view function, std::string_view arguments) const;
  expr::Value Text(std::string_view function, std::string_view arguments) const;

 private:
  std::string Spelled(std::string_view function, std::string_view arguments) const;

  const Changes* changes_ = nullptr;
  expr::Value unknown_;
  bool given_ = true;
};

// The patterns of one filter of a step that filters changed files.
struct ListedPatterns {
  std::string name;  // Empty for the plain list of changed-files.
  Location location;
  std::vector<glob::Picomatch> globs;
  bool any_is_enough = false;  // A negated pattern then adds all other files, and excludes none.
};

// Returns a step's filters, or none if it is another kind of step or they cannot be read.
std::vector<ListedPatterns> PatternsOf(const workflow::Step& step, Workspace& workspace);

// Returns where a pattern is written, or else the location of its filter.
Location PlaceOf(const glob::Picomatch& glob, const ListedPatterns& filter);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_CHANGE_FILTER_H_
