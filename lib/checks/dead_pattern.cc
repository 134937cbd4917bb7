
#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/action_filters.h"
#include "lib/checks/check.h"
#include "lib/checks/file_finder.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/glob/glob.h"
#include "lib/glob/picomatch.h"
#include "lib/host/snapshot.h"
#include "lib/steps/listed_patterns.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// An ending in common makes no two names alike.
std::string LikeName(std::string_view name, std::span<const FileTree::Entry> entries) {
  const auto stem = [](std::string_view it) { return std::string(it.substr(0, it.find('.', 1))); };
  const std::string like = ClosestSpelling(name, NamesOf(entries));
  return ClosestSpelling(stem(name), std::array{stem(like)}).empty() ? "" : like;
}

class Inspector {
 public:
  Inspector(const FileTree& files, Sink& found) : files_(files), finder_(files), found_(found) {}

  bool CanTell() { return finder_.HasSources(); }

  // Tells whether a pattern, in the filter's dialect, may match a file.
  using Matcher = bool (*)(const std::string& pattern, FileFinder& finder);

  void Check(const std::string& pattern, const Location& at, bool selects, Matcher matcher,
             const std::function<bool(const std::string&)>& is_listed) {
    const auto matches = [&](const std::string& it) { return matcher(it, finder_); };
    if (!seen_.emplace(at.path(), pattern).second || matches(pattern)) return;
    std::vector<std::string> remedies = Remedies(pattern);
    // A workflow that was renamed or copied lists itself by its old name.
    if (selects && PlainFolderOf(pattern) == kWorkflowFolder &&
        !absl::StrContains(at.file->text(), at.path()))
      remedies.insert(remedies.begin(), std::string(at.path()));
    std::erase_if(remedies, is_listed);
    const auto remedy = std::ranges::find_if(remedies, matches);
    const bool has_remedy = remedy != remedies.end();
    // Many a filter lists files that the project does not have, in case it comes to.
    const bool is_precaution =
        !has_remedy &&
        (!selects || PlainFolderOf(pattern).empty() || pattern.starts_with('.') ||
         (absl::StrContains(pattern, '*') && files_.KindOf(PlainFolderOf(pattern)).ok()));
    found_.Report(
        is_precaution || (!selects && !remedy->starts_with(pattern)) ? Severity::kNote
                                                                     : Severity::kWarning,
        at, {{"pattern", pattern}},
        absl::StrCat(Quote(pattern), " matches no file, so ",
                     selects ? "it selects no change" : "it leaves none out",
                     has_remedy ? "; write " + Quote(*remedy) : "; correct it, or remove it"));
  }

 private:
  std::vector<std::string> Remedies(const std::string& pattern) {
    std::vector<std::string> remedies = {absl::StrCat(
        absl::StripSuffix(pattern.ends_with("**") ? pattern.substr(0, pattern.size() - 1) : pattern,
                          "/"),
        "/**")};
    if (pattern.starts_with('/')) remedies.push_back(pattern.substr(1));
    if (pattern.ends_with(".yml"))
      remedies.push_back(absl::StrCat(absl::StripSuffix(pattern, "yml"), "yaml"));
    if (pattern.ends_with(".yaml"))
      remedies.push_back(absl::StrCat(absl::StripSuffix(pattern, "yaml"), "yml"));
    if (pattern.starts_with("*.")) remedies.push_back("**/" + pattern);
    if (pattern.ends_with("/*")) remedies.push_back(pattern + "*");
    const std::string folder = PlainFolderOf(pattern);
    if (const size_t star = pattern.find("/*."); star == folder.size())
      remedies.push_back(absl::StrCat(folder, "/**", pattern.substr(star)));
    Append(remedies, WithOtherName(pattern));
    return remedies;
  }

  // For the first name that is not there: a like one beside it, or the only one of its kind
  // elsewhere.
  std::vector<std::string> WithOtherName(const std::string& pattern) {
    const std::string plain =
        pattern.find_first_of("*?+[{(") == std::string::npos ? pattern : PlainFolderOf(pattern);
    std::string folder;
    for (const std::string_view name : absl::StrSplit(plain, '/', absl::SkipEmpty())) {
      const std::string path = JoinPath(folder, name);
      const std::vector<FileTree::Entry>* entries = finder_.List(folder);
      if (entries == nullptr || !pattern.starts_with(path)) break;
      if (FindByName(*entries, name) != nullptr) {
        folder = path;
        continue;
      }
      std::vector<std::string> others = finder_.PathsNamed(name);
      if (others.size() > 1 || !absl::StrContains(pattern, '/')) others.clear();
      const std::string like = LikeName(name, *entries);
      if (!like.empty() && (absl::StrContains(pattern, '/') || EqualsFolded(like, name)))
        others.push_back(JoinPath(folder, like));
      return Mapped(others,
                    [&](const std::string& it) { return it + pattern.substr(path.size()); });
    }
    return {};
  }

  const FileTree& files_;
  FileFinder finder_;
  Sink& found_;
  absl::flat_hash_set<std::pair<std::string_view, std::string>> seen_;
};

bool AsInTrigger(const std::string& pattern, FileFinder& finder) {
  const absl::StatusOr<glob::Glob> glob = glob::Glob::Parse(pattern);
  return glob.ok() && finder.MayMatch(pattern, glob->End(),
                                      [&](const std::string& file) { return glob->Fits(file); });
}

bool AsInAction(const std::string& pattern, FileFinder& finder) {
  const auto glob = glob::Picomatch::Parse(pattern, glob::Picomatch::Extglobs::kOn);
  return finder.MayMatch(pattern, glob ? glob->End() : "", [&](const std::string& file) {
    return !glob || (glob::Picomatch::CanJudge(file) && glob->Matches(file));
  });
}

template <typename Pattern>
auto IsAmong(const std::vector<Pattern>& patterns) {
  return [&](const std::string& text) { return Contains(patterns, text, &Pattern::text); };
}

void CheckCatalog(const catalog::Catalog& catalog, Inspector& inspector) {
  const auto check = [&](const catalog::Paths& paths) {
    for (size_t i = 0; i < paths.globs.size(); ++i)
      inspector.Check(paths.globs[i].text(), paths.places[i], !paths.globs[i].negated(),
                      AsInTrigger, IsAmong(paths.globs));
  };
  for (const catalog::Axis& axis : catalog.axes) {
    for (const catalog::AxisValue& value : axis.values) check(value.paths);
  }
  for (const catalog::Matrix& matrix : catalog.matrices) {
    check(matrix.paths);
    for (const catalog::WrittenRow& row : matrix.rows) check(row.paths);
  }
}

void CheckTrigger(const workflow::GlobFilter& filter, Inspector& inspector) {
  for (size_t i = 0; i < filter.globs.size(); ++i) {
    const std::string& text = filter.globs[i].text();
    // Other checks tell of these.
    if (text.starts_with("./") || text.starts_with("../") ||
        text.find_first_of("{(") != std::string::npos)
      continue;
    inspector.Check(text, filter.places[i], filter.globs[i].negated() == filter.ignores,
                    AsInTrigger, IsAmong(filter.globs));
  }
}

void Run(const Inspection& inspection, Sink& found) {
  Inspector inspector(*inspection.project.files, found);
  if (!inspector.CanTell()) {
    found.CannotTell();
    return;
  }
  CheckCatalog(inspection.catalog(), inspector);
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      if (trigger.paths) CheckTrigger(*trigger.paths, inspector);
    }
  }
  for (const steps::ListedPatterns& filter : FiltersOfActions(inspection)) {
    for (const glob::Picomatch& glob : filter.globs) {
      if (glob.text().starts_with("!(")) continue;
      inspector.Check(std::string(absl::StripPrefix(glob.text(), "!")),
                      steps::PlaceOf(glob, filter), !glob.negated(), AsInAction,
                      IsAmong(filter.globs));
    }
  }
}

}  // namespace

const Check kDeadPattern = {"dead-pattern", "A pattern of a path filter matches no file.",
                            "A pattern must match a file's whole path from the root, so a folder "
                            "needs `/**`. After a move, update every filter that names it.",
                            Run};

}  // namespace muster::checks
