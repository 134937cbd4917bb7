// Checks of the patterns in filters: dead-pattern, idle-negation and unlisted-callee.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/file_finder.h"
#include "lib/checks/finding_list.h"
#include "lib/expr/value.h"
#include "lib/glob/glob.h"
#include "lib/glob/picomatch.h"
#include "lib/host/snapshot.h"
#include "lib/steps/change_filter.h"
#include "lib/steps/workspace.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

// A pattern of a filter, without its `!`.
struct Pattern {
  std::string text;
  Location place;
  bool negated = false;
};

std::vector<Pattern> PatternsOf(std::span<const glob::Glob> globs,
                                std::span<const Location> places) {
  std::vector<Pattern> patterns;
  for (size_t i = 0; i < globs.size(); ++i)
    patterns.push_back({globs[i].text(), places[i], globs[i].negated()});
  return patterns;
}

class PatternChecker {
 public:
  enum class Kind { kPaths, kPathsIgnore, kAction };

  PatternChecker(const FileTree& files, FindingList& found)
      : files_(files), finder_(files), found_(found) {}

  bool HasSources() { return finder_.HasSources(); }

  void Check(std::span<const Pattern> filter, Kind kind) {
    kind_ = kind;
    std::vector<Dead> dead;
    bool any_matches = false;
    for (const Pattern& it : filter) {
      const bool matches = Matches(it.text);
      any_matches |= matches && !it.negated;
      if (!matches) dead.push_back(Judge(it, filter));
    }
    // A filter that matches nothing gets one warning, even if each pattern could be a precaution.
    const auto first =
        std::ranges::find(dead, false, [](const Dead& it) { return it.pattern->negated; });
    if (!any_matches && first != dead.end() && !Contains(dead, Severity::kWarning, &Dead::severity))
      *first = {first->pattern, first->remedy, Severity::kWarning, /*is_whole_filter=*/true};
    for (const Dead& it : dead) Report(it);
  }

 private:
  struct Dead {
    const Pattern* pattern = nullptr;
    std::string remedy;
    Severity severity = Severity::kNote;
    bool is_whole_filter = false;
  };

  bool Matches(const std::string& pattern) {
    return kind_ == Kind::kAction ? finder_.MayMatchInAction(pattern)
                                  : finder_.MayMatchInTrigger(pattern);
  }
  bool Selects(const Pattern& it) const { return it.negated == (kind_ == Kind::kPathsIgnore); }
  bool IsForShell(const Pattern& it) const {
    return kind_ != Kind::kAction && it.text.find_first_of("{(") != std::string::npos;
  }
  // doubtful-workflow reports these.
  bool IsRelative(const Pattern& it) const {
    return kind_ != Kind::kAction && (it.text.starts_with("./") || it.text.starts_with("../"));
  }

  Dead Judge(const Pattern& it, std::span<const Pattern> filter) {
    const auto& [pattern, at, negated] = it;
    if (IsForShell(it) || IsRelative(it)) return {&it, "", NoteIf(!IsRelative(it))};
    std::vector<std::string> remedies = finder_.Remedies(pattern);
    // A workflow that was renamed or copied lists itself by its old name.
    if (Selects(it) && PlainFolderOf(pattern) == kWorkflowFolder &&
        !absl::StrContains(at.file->text(), at.path()))
      remedies.insert(remedies.begin(), std::string(at.path()));
    const auto remedy = std::ranges::find_if(remedies, [&](const std::string& other) {
      return !Contains(filter, other, &Pattern::text) && Matches(other);
    });
    if (remedy != remedies.end())
      return {&it, *remedy, NoteIf(!Selects(it) && !remedy->starts_with(pattern))};
    // Many filters list files that the project does not have yet, as a precaution.
    return {
        &it, "",
        NoteIf(!Selects(it) || PlainFolderOf(pattern).empty() || pattern.starts_with('.') ||
               (absl::StrContains(pattern, '*') && files_.KindOf(PlainFolderOf(pattern)).ok()))};
  }

  void Report(const Dead& dead) {
    const Pattern& it = *dead.pattern;
    // odd-trigger has a note on a pattern that is written as for a shell.
    if (IsRelative(it) || (IsForShell(it) && !dead.is_whole_filter)) return;
    std::string advice = dead.is_whole_filter ? "Correct it" : "Correct it, or remove it";
    if (IsForShell(it))
      advice = "GitHub's filter patterns have no {a,b} or (a|b). Write one pattern for each";
    if (!dead.remedy.empty()) advice = "Write " + Quote(dead.remedy);
    const std::string_view effect =
        dead.is_whole_filter ? "no change passes it" : "no change matches it";
    if (!found_.Repeats(absl::StrCat(it.place.path(), "\n", it.text)))
      found_.Report(
          dead.severity, it.place, {{"pattern", it.text}},
          absl::StrCat(Quote(it.text), " matches no file, ",
                       dead.is_whole_filter ? "and nor does the rest of its filter, so " : "so ",
                       Selects(it) ? effect : "it excludes nothing", ". ", advice));
    // To add what is in a folder to `paths` is no guess.
    const bool is_safe =
        kind_ == Kind::kPaths && !it.negated && dead.remedy == JoinPath(it.text, "**");
    found_.OfferWord(it.place, it.text, dead.remedy, Fix::kWhenJobsRun | Fix::kRows, is_safe);
  }

  const FileTree& files_;
  FileFinder finder_;
  FindingList& found_;
  Kind kind_ = Kind::kPaths;  // Of the filter that is being checked.
};

// Returns the filters of each step that uses paths-filter or changed-files.
std::vector<std::vector<steps::ListedPatterns>> FiltersOfActions(const CheckContext& context) {
  steps::Workspace workspace = NewWorkspace(context.project);
  std::vector<std::vector<steps::ListedPatterns>> filters;
  for (const WrittenJob& written : context.written) {
    for (const workflow::Step& step : written.job->steps)
      filters.push_back(steps::PatternsOf(step, workspace));
  }
  return filters;
}

void CheckCatalog(const catalog::Catalog& catalog, PatternChecker& checker) {
  const auto check = [&](const catalog::Paths& paths) {
    checker.Check(PatternsOf(paths.globs, paths.places), PatternChecker::Kind::kPaths);
  };
  for (const catalog::Axis& axis : catalog.axes) {
    for (const catalog::AxisValue& value : axis.values) check(value.paths);
  }
  for (const catalog::Matrix& matrix : catalog.matrices) {
    check(matrix.paths);
    for (const catalog::WrittenRow& row : matrix.rows) check(row.paths);
  }
}

std::vector<Pattern> PatternsOf(const steps::ListedPatterns& filter) {
  return Mapped(filter.globs, [&](const glob::Picomatch& it) {
    // What !(a) leaves is not searched for.
    return Pattern{
        it.text().starts_with("!(") ? "**" : std::string(absl::StripPrefix(it.text(), "!")),
        steps::PlaceOf(it, filter), it.negated()};
  });
}

void CheckDeadPattern(const CheckContext& context, FindingList& found) {
  using enum PatternChecker::Kind;
  PatternChecker checker(*context.project.files, found);
  if (!checker.HasSources()) {
    found.MarkNotRun();
    return;
  }
  CheckCatalog(context.catalog(), checker);
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      if (const auto& it = trigger.paths)
        checker.Check(PatternsOf(it->globs, it->places), it->ignores ? kPathsIgnore : kPaths);
    }
  }
  for (const auto& of_step : FiltersOfActions(context)) {
    for (const steps::ListedPatterns& filter : of_step) checker.Check(PatternsOf(filter), kAction);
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
    // At the end of the list it would also undo the patterns that take a part back.
    const glob::Glob* last = FindLast(globs, undoes);
    found.Warning(
        filter.places[i], {{"pattern", "!" + globs[i].text()}},
        absl::StrCat(Quote("!" + globs[i].text()),
                     " excludes nothing, because the last pattern that matches wins. "
                     "Move it ",
                     later == globs.end() ? absl::StrCat("to the end of `", filter.key, "`")
                                          : "after " + Quote(last->text())));
    const bool has_comment = absl::StrContains(filter.places[i].LineText(), " #");
    if (has_comment || (later != globs.end() && last != &globs.back())) continue;
    TextEdits edits = found.At().Remove();
    Append(edits, found.At().Parent().Merge(yaml::List({"!" + globs[i].text()})));
    found.Offer("Move it to the end", edits, Fix::kWhenJobsRun);
  }
}

void CheckAction(const steps::ListedPatterns& filter,
                 std::span<const steps::ListedPatterns> of_step, FindingList& found) {
  const auto negation = std::ranges::find_if(filter.globs, &glob::Picomatch::negated);
  if (!filter.any_is_enough || filter.globs.size() < 2 || negation == filter.globs.end()) return;
  // With `every`, a file would have to match all the plain patterns of each of the step's filters.
  const bool suits_every = std::ranges::all_of(of_step, [](const steps::ListedPatterns& it) {
    return std::ranges::count(it.globs, false, &glob::Picomatch::negated) < 2;
  });
  found.Warning(
      steps::PlaceOf(*negation, filter), {{"filter", filter.name}},
      absl::StrCat(
          Quote(negation->text()), " excludes nothing from the filter ", Quote(filter.name),
          ". It adds every other file instead, because a file needs to match only one "
          "pattern. ",
          suits_every ? "Set `predicate-quantifier: every`"
                      : "Set `predicate-quantifier: some-with-excludes`, which needs v4.0.3"));
  const expr::Value every = yaml::Entry("predicate-quantifier", expr::Value::String("every"));
  if (suits_every)
    found.Offer("Set `predicate-quantifier`", found.At().Parent().Merge(every), Fix::kAnything);
}

void CheckIdleNegation(const CheckContext& context, FindingList& found) {
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      for (const auto* filter : {&trigger.branches, &trigger.tags, &trigger.paths}) {
        if (*filter) CheckNegations(**filter, found);
      }
    }
  }
  for (const auto& of_step : FiltersOfActions(context)) {
    for (const steps::ListedPatterns& filter : of_step) CheckAction(filter, of_step, found);
  }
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

void CheckCallees(const workflow::Workflow& workflow, const workflow::Trigger& trigger,
                  FindingList& found) {
  const std::optional<workflow::GlobFilter>& paths = trigger.paths;
  if (!paths || paths->ignores || !Contains(paths->globs, workflow.path, &glob::Glob::text)) return;
  Parts parts;
  AddParts(workflow, parts);
  std::vector<std::string> missing;
  for (const auto& [file, pattern] : parts) {
    const std::string other = absl::StrReplaceAll(file, {{"action.yml", "action.yaml"}});
    if (!glob::Selects(paths->globs, file) && !glob::Selects(paths->globs, other))
      missing.push_back(pattern);
  }
  if (missing.empty()) return;
  if (!found.Repeats(workflow.path))
    found.Note(
        paths->location, {{"event", trigger.name}},
        absl::StrCat(
            "`paths` lists this workflow but not the workflows and actions that it uses, so a ",
            trigger.name, " that changes only those starts no run. Add ", Enumerate(missing, 4)));
  found.Offer("Add what it uses to `paths`", found.At(paths->location).Merge(yaml::List(missing)),
              Fix::kWhenJobsRun, true);
}

void CheckUnlistedCallee(const CheckContext& context, FindingList& found) {
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers)
      CheckCallees(*workflow, trigger, found);
  }
}

}  // namespace

const Check kDeadPattern = {"dead-pattern", "A pattern of a path filter matches no file.",
                            "A pattern must match a file's whole path from the root, so a folder "
                            "needs `/**`. After a move, update every filter that names it.",
                            CheckDeadPattern};

const Check kIdleNegation = {"idle-negation", "A negated pattern excludes nothing.",
                             "In a trigger, put it after the patterns that it narrows. In "
                             "paths-filter, set `predicate-quantifier: some-with-excludes`.",
                             CheckIdleNegation};

const Check kUnlistedCallee = {
    "unlisted-callee",
    "A path filter lists its workflow, but not the workflows and actions that it uses.",
    "Add the called workflows and the local actions to `paths`.", CheckUnlistedCallee};

}  // namespace muster::checks
