#include "lib/steps/listed_patterns.h"

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/glob/picomatch.h"
#include "lib/steps/actions.h"
#include "lib/steps/change_filter.h"
#include "lib/steps/changed_files_patterns.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::steps {
namespace {

using glob::Picomatch;

void AddGlobs(const yaml::Node& rules, std::vector<Picomatch>& globs) {
  for (const yaml::Node* leaf : Flattened(rules)) {
    // A file that is added or deleted need not be there.
    for (const yaml::Node::Entry& entry : leaf->entries) {
      if (absl::StrContains(entry.name, "modified")) AddGlobs(*entry.value, globs);
    }
    if (!leaf->value.is_string()) continue;
    if (auto glob = Picomatch::Parse(leaf->value.string(), Picomatch::Extglobs::kOn))
      globs.push_back(*std::move(glob));
  }
}

std::vector<ListedPatterns> OfPathsFilter(const ActionCall& call) {
  std::vector<ListedPatterns> filters;
  const expr::Value quantifier = TrimmedInput(call, "predicate-quantifier");
  const auto read = [&](const std::string& name, const yaml::Node& rules, Location location) {
    filters.push_back({name, location, {}, IsText(quantifier, "") || IsText(quantifier, "some")});
    AddGlobs(rules, filters.back().globs);
    return true;
  };
  const expr::Value input = TrimmedInput(call, "filters");
  if (!input.is_string()) return {};
  if (input.string().find_first_of("\n:") != std::string::npos) {
    ReadFiltersInInput(input, read);
  } else if (const SourceFile* file = ReadWorkspaceFile(call, input.string())) {
    ReadFiltersInFile(*file, read);
  }
  return filters;
}

}  // namespace

std::vector<ListedPatterns> PatternsOf(const workflow::Step& step, Workspace& workspace) {
  const Role role = RoleOf(step.uses);
  if (role != Role::kPathsFilter && role != Role::kChangedFiles) return {};
  expr::Object inputs;
  for (const workflow::Binding& it : step.with) {
    if (HasWord("path working-directory dir_names", it.name)) return {};
    inputs.Set(it.name, expr::Stringify(it.value.Skeleton()));
  }
  const expr::Value nothing;
  const auto read = [&](const std::string& path) {
    return workspace.Text(workspace.files(), path);
  };
  const ActionCall call{step.uses, step.uses_location, inputs, nothing, nullptr, read};
  if (role == Role::kPathsFilter) return OfPathsFilter(call);
  return Mapped(
      ReadPatternLists(call, {}).value_or(std::vector<PatternList>()),
      [](const PatternList& it) { return ListedPatterns{it.name, it.location, it.globs}; });
}

Location PlaceOf(const Picomatch& glob, const ListedPatterns& filter) {
  const Location& start = filter.location;
  if (!start.is_span()) return start;
  const std::string_view pattern = absl::StripPrefix(glob.text(), "!");
  const size_t found = start.file->text().find(pattern, start.file->StartOfLine(start.line()));
  return found == std::string::npos ? start
                                    : Location::Between(*start.file, found, found + pattern.size());
}

}  // namespace muster::steps
