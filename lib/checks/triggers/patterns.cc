// Checks of the patterns in filters: dead-pattern, idle-negation and unlisted-callee.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/glob/glob.h"
#include "lib/glob/picomatch.h"
#include "lib/host/snapshot.h"
#include "lib/steps/change_filter.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

// Looks for files that a pattern matches, and lists no folder twice.
class FileFinder {
 public:
  using Test = absl::FunctionRef<bool(const std::string&)>;

  explicit FileFinder(const FileTree& files) : files_(files) {}

  // Returns false if the root cannot be listed, or contains only .github and other .git* entries.
  bool HasSources();

  // Returns whether a file passes `fits`, or may do so in a submodule or a folder that cannot be
  // listed. Every path that passes must end with `end`.
  bool MayMatch(std::string_view pattern, std::string_view end, Test fits);

  // Returns the paths of the files and folders with this name, or none if the tree cannot be
  // listed.
  std::vector<std::string> PathsNamed(std::string_view name);

  // Returns null if the folder cannot be listed.
  const std::vector<FileTree::Entry>* List(const std::string& folder);

 private:
  bool Search(const std::string& folder, int levels, Test fits);

  // Every file of the tree. It is listed when that is first needed.
  struct Whole {
    bool complete = false;
    PathIndex files;
    absl::flat_hash_map<std::string, std::vector<std::string>> by_name;  // Folders too.
  };
  const Whole& ListWhole();

  const FileTree& files_;
  std::optional<Whole> whole_;
  std::map<std::string, std::optional<std::vector<FileTree::Entry>>> folders_;
  int64_t budget_ = 20'000'000;  // Entries to search before assuming a match.
};

constexpr int kDeepest = 64;

// Returns the folders that a pattern starts with, before any wildcard.
std::string PlainFolderOf(std::string_view pattern) {
  const std::string_view plain = pattern.substr(0, pattern.find_first_of("*?+[{(\\!@"));
  const size_t slash = plain.rfind('/');
  return std::string(plain.substr(0, slash == std::string_view::npos ? 0 : slash));
}

const std::vector<FileTree::Entry>* FileFinder::List(const std::string& folder) {
  const auto [entry, is_new] = folders_.try_emplace(folder);
  if (is_new) {
    if (auto listed = files_.List(folder); listed.ok()) entry->second = *std::move(listed);
  }
  return entry->second ? &*entry->second : nullptr;
}

bool FileFinder::HasSources() {
  const std::vector<FileTree::Entry>* top = List("");
  return top != nullptr && std::ranges::any_of(*top, [](const FileTree::Entry& it) {
           return !it.name.starts_with(".git");
         });
}

bool FileFinder::MayMatch(std::string_view pattern, std::string_view end, Test fits) {
  const std::string folder = PlainFolderOf(absl::StripPrefix(pattern, "./"));
  if (LeadsOut(folder)) return false;
  for (std::filesystem::path above = folder; !above.empty(); above = above.parent_path()) {
    const absl::StatusOr<FileTree::Kind> kind = files_.KindOf(above);
    // A submodule that is not checked out is an empty folder. `x/**` may also match the file x.
    const bool is_empty = kind.value_or(FileTree::Kind::kFile) == FileTree::Kind::kFolder &&
                          List(above) != nullptr && List(above)->empty();
    if (is_empty || (kind.ok() && *kind != FileTree::Kind::kFolder &&
                     (*kind != FileTree::Kind::kFile || fits(above))))
      return true;
  }
  const bool crosses_folders = absl::StrContains(pattern, "**") || absl::StrContains(pattern, '(');
  // A search mostly ends soon. Once one has gone through the whole tree, an index is faster.
  if (whole_ && whole_->complete) {
    // The index cannot narrow `**/name/**` by its start or its end.
    static const LazyRE2 kBelowName = {R"(\*\*/([\w.-]+)/\*\*)"};
    std::string name;
    return (!RE2::FullMatch(pattern, *kBelowName, &name) || whole_->by_name.contains(name)) &&
           whole_->files.AnyOf(folder, end, fits);
  }
  const int levels = crosses_folders
                         ? kDeepest
                         : static_cast<int>(std::ranges::count(pattern.substr(folder.size()), '/'));
  const bool found = Search(folder, levels, fits);
  if (!found && folder.empty()) ListWhole();
  return found;
}

bool FileFinder::Search(const std::string& folder, int levels, Test fits) {
  const std::vector<FileTree::Entry>* entries = List(folder);
  if (entries == nullptr) return true;
  budget_ -= std::ssize(*entries);
  if (budget_ < 0) return true;
  const auto is_folder = [](const FileTree::Entry& it) {
    return it.kind == FileTree::Kind::kFolder;
  };
  return std::ranges::any_of(
             *entries,
             [&](const auto& it) { return !is_folder(it) && fits(JoinPath(folder, it.name)); }) ||
         std::ranges::any_of(*entries, [&](const auto& it) {
           return is_folder(it) && levels > 0 && it.name != ".git" &&
                  Search(JoinPath(folder, it.name), levels - 1, fits);
         });
}

const FileFinder::Whole& FileFinder::ListWhole() {
  if (whole_) return *whole_;
  std::vector<std::string> files;
  const bool gave_up = Search("", kDeepest, [&](const std::string& file) {
    files.push_back(file);
    return false;
  });
  whole_.emplace(!gave_up, PathIndex(std::move(files)));
  for (const auto& [folder, entries] : folders_) {
    if (!entries || gave_up ||
        (!folder.empty() &&
         files_.KindOf(folder).value_or(FileTree::Kind::kLink) != FileTree::Kind::kFolder))
      continue;
    for (const FileTree::Entry& entry : *entries)
      whole_->by_name[entry.name].push_back(JoinPath(folder, entry.name));
  }
  return *whole_;
}

std::vector<std::string> FileFinder::PathsNamed(std::string_view name) {
  const auto found = ListWhole().by_name.find(name);
  return found == whole_->by_name.end() ? std::vector<std::string>() : found->second;
}

// Returns the entry whose name is most like `name`. A shared extension alone does not count.
std::string SimilarName(std::string_view name, std::span<const FileTree::Entry> entries) {
  const auto stem = [](std::string_view it) { return std::string(it.substr(0, it.find('.', 1))); };
  const std::string like = ClosestSpelling(name, NamesOf(entries));
  return ClosestSpelling(stem(name), std::array{stem(like)}).empty() ? "" : like;
}

class PatternChecker {
 public:
  PatternChecker(const FileTree& files, FindingList& found)
      : files_(files), finder_(files), found_(found) {}

  bool HasSources() { return finder_.HasSources(); }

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
    // Many filters list files that the project does not have yet, as a precaution.
    const bool is_precaution =
        !has_remedy &&
        (!selects || PlainFolderOf(pattern).empty() || pattern.starts_with('.') ||
         (absl::StrContains(pattern, '*') && files_.KindOf(PlainFolderOf(pattern)).ok()));
    found_.Report(
        is_precaution || (!selects && !remedy->starts_with(pattern)) ? Severity::kNote
                                                                     : Severity::kWarning,
        at, {{"pattern", pattern}},
        absl::StrCat(Quote(pattern), " matches no file, so ",
                     selects ? "no change matches it" : "it excludes nothing",
                     has_remedy ? ". Write " + Quote(*remedy) : ". Correct it, or remove it"));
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

  // Returns the pattern with its first missing name replaced by a similar name in the same folder,
  // or by the only path elsewhere that has that name.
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
      const std::string like = SimilarName(name, *entries);
      if (!like.empty() && (absl::StrContains(pattern, '/') || EqualsFolded(like, name)))
        others.push_back(JoinPath(folder, like));
      return Mapped(others,
                    [&](const std::string& it) { return it + pattern.substr(path.size()); });
    }
    return {};
  }

  const FileTree& files_;
  FileFinder finder_;
  FindingList& found_;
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

void CheckCatalog(const catalog::Catalog& catalog, PatternChecker& checker) {
  const auto check = [&](const catalog::Paths& paths) {
    for (size_t i = 0; i < paths.globs.size(); ++i)
      checker.Check(paths.globs[i].text(), paths.places[i], !paths.globs[i].negated(), AsInTrigger,
                    IsAmong(paths.globs));
  };
  for (const catalog::Axis& axis : catalog.axes) {
    for (const catalog::AxisValue& value : axis.values) check(value.paths);
  }
  for (const catalog::Matrix& matrix : catalog.matrices) {
    check(matrix.paths);
    for (const catalog::WrittenRow& row : matrix.rows) check(row.paths);
  }
}

void CheckTrigger(const workflow::GlobFilter& filter, PatternChecker& checker) {
  for (size_t i = 0; i < filter.globs.size(); ++i) {
    const std::string& text = filter.globs[i].text();
    // Other checks report these.
    if (text.starts_with("./") || text.starts_with("../") ||
        text.find_first_of("{(") != std::string::npos)
      continue;
    checker.Check(text, filter.places[i], filter.globs[i].negated() == filter.ignores, AsInTrigger,
                  IsAmong(filter.globs));
  }
}

void CheckDeadPattern(const CheckContext& context, FindingList& found) {
  PatternChecker checker(*context.project.files, found);
  if (!checker.HasSources()) {
    found.MarkNotRun();
    return;
  }
  CheckCatalog(context.catalog(), checker);
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      if (trigger.paths) CheckTrigger(*trigger.paths, checker);
    }
  }
  for (const steps::ListedPatterns& filter : FiltersOfActions(context)) {
    for (const glob::Picomatch& glob : filter.globs) {
      if (glob.text().starts_with("!(")) continue;
      checker.Check(std::string(absl::StripPrefix(glob.text(), "!")), steps::PlaceOf(glob, filter),
                    !glob.negated(), AsInAction, IsAmong(filter.globs));
    }
  }
}

void CheckNegations(const workflow::GlobFilter& filter, FindingList& found) {
  const std::span<const glob::Glob> globs = filter.globs;
  for (size_t i = 0; i < globs.size(); ++i) {
    if (!globs[i].negated()) continue;
    // A later pattern may take a part back on purpose, but not all.
    const auto undoes = [&](const glob::Glob& it) {
      return !it.negated() && it.Fits(globs[i].Sample()) && !globs[i].Fits(it.Sample());
    };
    const auto later = std::ranges::find_if(globs.subspan(i), undoes);
    const bool comes_first = std::ranges::all_of(globs.first(i), &glob::Glob::negated) &&
                             !std::ranges::all_of(globs, &glob::Glob::negated);
    if (later == globs.end() && !comes_first) continue;
    found.Warning(filter.places[i], {{"pattern", "!" + globs[i].text()}},
                  absl::StrCat(Quote("!" + globs[i].text()),
                               " excludes nothing, because the last pattern that matches wins. "
                               "Move it to the end of `",
                               filter.key, "`"));
  }
}

void CheckAction(const steps::ListedPatterns& filter, FindingList& found) {
  const auto negation = std::ranges::find_if(filter.globs, &glob::Picomatch::negated);
  if (!filter.any_is_enough || filter.globs.size() < 2 || negation == filter.globs.end()) return;
  found.Warning(
      steps::PlaceOf(*negation, filter), {{"filter", filter.name}},
      absl::StrCat(Quote(negation->text()), " excludes nothing from the filter ",
                   Quote(filter.name),
                   ". It adds every other file instead, because a file needs to match only one "
                   "pattern. Set `predicate-quantifier: every`, or write one pattern"));
}

void CheckIdleNegation(const CheckContext& context, FindingList& found) {
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      for (const auto* filter : {&trigger.branches, &trigger.tags, &trigger.paths}) {
        if (*filter) CheckNegations(**filter, found);
      }
    }
  }
  for (const steps::ListedPatterns& filter : FiltersOfActions(context)) CheckAction(filter, found);
}

// Adds the local workflows and actions that a workflow uses, each as its file and a pattern for it.
using Parts = OrderedMap<std::string, std::string>;

void AddParts(const workflow::Workflow& workflow, Parts& parts) {
  for (const workflow::JobSpec& job : workflow.jobs) {
    const workflow::Workflow* callee = job.call ? job.call->callee : nullptr;
    if (callee != nullptr && !callee->remote && parts.Find(callee->path) == nullptr) {
      parts[callee->path] = callee->path;
      AddParts(*callee, parts);
    }
    for (const workflow::Step& step : job.steps) {
      const std::string folder = workflow::LocalActionFolder(step.uses).value_or("");
      if (folder.starts_with(".github/")) parts[folder + "/action.yml"] = folder + "/**";
    }
  }
}

void CheckUnlistedCallee(const CheckContext& context, FindingList& found) {
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    const auto lists_itself = [&](const workflow::Trigger& it) {
      return it.paths && !it.paths->ignores &&
             Contains(it.paths->globs, workflow->path, &glob::Glob::text);
    };
    const auto trigger = std::ranges::find_if(workflow->triggers, lists_itself);
    if (trigger == workflow->triggers.end()) continue;
    Parts parts;
    AddParts(*workflow, parts);
    std::vector<std::string> missing;
    for (const auto& [file, pattern] : parts) {
      const auto selects = [&](const std::string& it) {
        return glob::Selects(trigger->paths->globs, it);
      };
      if (!selects(file) && !selects(absl::StrReplaceAll(file, {{"action.yml", "action.yaml"}})))
        missing.push_back(pattern);
    }
    if (missing.empty()) continue;
    found.Note(
        trigger->paths->location, {{"event", trigger->name}},
        absl::StrCat(
            "`paths` lists this workflow but not the workflows and actions that it uses, so a ",
            trigger->name, " that changes only those starts no run. Add ", Enumerate(missing, 4)));
  }
}

}  // namespace

const Check kDeadPattern = {"dead-pattern", "A pattern of a path filter matches no file.",
                            "A pattern must match a file's whole path from the root, so a folder "
                            "needs `/**`. After a move, update every filter that names it.",
                            CheckDeadPattern};

const Check kIdleNegation = {"idle-negation", "A negated pattern excludes nothing.",
                             "In a trigger, put it after the patterns that it narrows. In "
                             "paths-filter, set `predicate-quantifier: every`.",
                             CheckIdleNegation};

const Check kUnlistedCallee = {
    "unlisted-callee",
    "A path filter lists its workflow, but not the workflows and actions that it uses.",
    "Add the called workflows and the local actions to `paths`.", CheckUnlistedCallee};

}  // namespace muster::checks
