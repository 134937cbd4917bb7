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

// What the actions that filter changed files share.

// Whether the call has no input but those in `names`, which have spaces between them.
bool HasOnlyInputs(const ActionCall& call, std::string_view names);

// An input without the blanks around it, as an action reads it. Empty if it is not given.
expr::Value TrimmedInput(const ActionCall& call, std::string_view name);

// A member of the `github` context by its dotted path, or an unknown.
expr::Value GithubValue(const ActionCall& call, std::string_view path);

bool IsText(const expr::Value& value, std::string_view text);

// Null if the path leaves the workspace, or the file cannot be read.
const SourceFile* ReadWorkspaceFile(const ActionCall& call, std::string_view path);

// Reads one entry of a YAML mapping from names to filters. False if it is not modelled.
using FilterReader =
    absl::FunctionRef<bool(const std::string& name, const yaml::Node& rules, Location location)>;

// Each gives false unless all is read. The input must be a string. As in JavaScript, the items of a
// list have their positions for names.
bool ReadFiltersInFile(const SourceFile& file, FilterReader read);
bool ReadFiltersInInput(const expr::Value& input, FilterReader read);

// What is no list in lists that nest at will.
std::vector<const yaml::Node*> Flattened(const yaml::Node& node);

// As JSON.stringify writes them. They hold no control characters.
std::string JsonList(std::span<const std::string> items);

expr::Value TrueOrFalse(const expr::Condition& condition);

// `filter` is how a sentence names it.
plan::Reason MatchReason(std::string_view filter, std::span<const std::string> matches,
                         Location location);

// With more patterns than this, a filter with exclusions is one fact about unknown files. A fact
// for each pattern would repeat them all.
inline constexpr size_t kMostPatternsApart = 200;

// The files that an action looks at.
class ChangeSet {
 public:
  // The pull request's or the push's. Nothing if a name is too odd to be matched for sure.
  static std::optional<ChangeSet> Given(const ActionCall& call);

  // Other files, which are never known. `inputs` names those that say which they are.
  static ChangeSet Other(const ActionCall& call, std::string_view action,
                         std::span<const std::string_view> inputs);

  bool known() const { return changes_ != nullptr; }

  // Requires known().
  const Changes& changes() const { return *changes_; }

  // A fact about unknown files, and a text made from them. Both read FUNCTION(ARGUMENTS).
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
  bool any_is_enough = false;  // A negated one then adds all other files, and excludes none.
};

// Empty for any other step, and for filters that cannot be told from the files.
std::vector<ListedPatterns> PatternsOf(const workflow::Step& step, Workspace& workspace);

// The line that holds a filter's pattern, or else the filter's own.
Location PlaceOf(const glob::Picomatch& glob, const ListedPatterns& filter);

}  // namespace muster::steps

#endif  // MUSTER_LIB_STEPS_CHANGE_FILTER_H_
