#include "lib/api/trial_edit.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/api/diff_tool.h"
#include "lib/api/inputs.h"
#include "lib/api/validate_tool.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/patch.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/text_edit.h"
#include "lib/base/wording.h"
#include "lib/checks/finding_list.h"
#include "lib/checks/findings.h"
#include "lib/edit/exclude.h"
#include "lib/edit/request.h"
#include "lib/edit/target.h"
#include "lib/edit/timeout.h"
#include "lib/edit/verdict.h"
#include "lib/host/file_io.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"
#include "lib/workflow/library.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::api {
namespace {

bool Uses(const workflow::Workflow& workflow, std::span<const std::string> paths) {
  return Contains(paths, workflow.path) ||
         std::ranges::any_of(workflow.jobs, [&](const workflow::JobSpec& job) {
           return job.call && job.call->callee != nullptr && Uses(*job.call->callee, paths);
         });
}

// Generators say so in the comments at the top of their files.
bool IsGenerated(const SourceFile& file) {
  static constexpr LazyRE2 kHeader = {
      R"((?i)^(?:\s*#.*\n|---\s*\n)*?\s*#.*(?:@generated|generated\b.*\bdo not edit|do not edit\b.*\bgenerated))"};
  return RE2::PartialMatch(file.text(), *kHeader);
}

}  // namespace

Trial::Trial(Snapshot snapshot, const planner::Project& project, TrialOptions options)
    : snapshot_(std::move(snapshot)), project_(project), options_(std::move(options)) {
  // What the project has found out need not be asked of git or fetched again.
  planner::LoadOptions& load = options_.validate.project;
  load = {.repository = project.repository.name,
          .default_branch = project.repository.default_branch,
          .remotes = load.remotes,
          .earlier = &project};
  options_.validate.goal = ValidateOptions::Goal::kEveryFinding;
}

absl::StatusOr<std::vector<FileChange>> Trial::ChangesOf(const TextEdits& edits) const {
  std::vector<FileChange> changes;
  for (const TextEdit& edit : edits) {
    const SourceFile& file = *edit.span.file;
    if (Contains(changes, file.path(), &FileChange::path)) continue;
    if (std::ranges::any_of(edits,
                            [&](const TextEdit& it) { return &it != &edit && Overlap(it, edit); }))
      return absl::FailedPreconditionError("would edit the same text twice");
    const bool is_named =
        snapshot_.catalog && !file.path().starts_with(kWorkflowFolder) && Exists(file.path());
    ASSIGN_OR_RETURN(const Snapshot::Place place, snapshot_.Locate(file.path()));
    const std::optional<std::string> from_root =
        is_named ? PathWithin(RealPath(snapshot_.root), RealPath(file.path())) : place.path;
    const bool is_own = is_named ? file.path() == snapshot_.catalog || from_root
                                 : place.inside && snapshot_.files->KindOf(place.path).ok();
    if (!is_own)
      return absl::FailedPreconditionError(
          absl::StrCat("would edit ", file.path(), ", which is not a file of this repository"));
    if (IsGenerated(file))
      return absl::FailedPreconditionError(absl::StrCat(
          "would change ", file.path(), ", which says that it is generated; edit its source"));
    changes.push_back({file.path(), file.bytes(), Apply(file, edits),
                       is_named ? file.path() : JoinPath(snapshot_.root, place.path), from_root});
  }
  return changes;
}

Snapshot Trial::With(std::span<const FileChange> changes) const {
  MemoryTree::Files files;
  for (const FileChange& change : changes) files[change.path] = change.after;
  return WithUnsaved(snapshot_, std::move(files));
}

std::vector<std::string> WorkflowsThatUse(std::span<const std::string> paths,
                                          const workflow::Library& library) {
  std::vector<std::string> users;
  for (const workflow::Library::File* file : library.roots()) {
    if (file->is_refused() || Uses(*file->workflow, paths)) users.push_back(file->path);
  }
  const auto is_listed = [&](const std::string& it) { return Contains(users, it); };
  return !paths.empty() && std::ranges::all_of(paths, is_listed) ? users
                                                                 : std::vector<std::string>();
}

absl::StatusOr<std::unique_ptr<DiffResult>> Trial::Compare(
    std::span<const FileChange> changes) const {
  const ValidateOptions& given = options_.validate;
  DiffOptions options{.project = given.project,
                      .scenario = given.settings,
                      .steps = options_.steps,
                      .required = given.required};
  options.project.workflows =
      WorkflowsThatUse(Mapped(changes, &FileChange::path), project_.library);
  Log quiet;
  absl::StatusOr<std::unique_ptr<DiffResult>> result =
      Diff({snapshot_, With(changes)}, options, quiet);
  // Another workflow may report the same check, or declare what an option names.
  if (!options.project.workflows.empty() && !(result.ok() && (*result)->report->at_risk.empty())) {
    options.project.workflows.clear();
    result = Diff({snapshot_, With(changes)}, options, quiet);
  }
  if (result.ok()) return result;
  return absl::FailedPreconditionError(
      absl::StrCat("could not be checked: ", result.status().message()));
}

absl::StatusOr<TriedEdit> Trial::Try(const TextEdits& edits, const edit::Target& target,
                                     const edit::Request& request, bool validates) const {
  TriedEdit tried{.location = edits[0].span};
  ASSIGN_OR_RETURN(tried.changes, ChangesOf(edits));
  ASSIGN_OR_RETURN(tried.effect, Compare(tried.changes));
  RETURN_IF_ERROR(edit::CheckEdit(*tried.effect->report, target, request));
  if (!validates) return tried;
  ASSIGN_OR_RETURN(const std::unique_ptr<ValidateResult> before, Validate({}));
  ASSIGN_OR_RETURN(const std::unique_ptr<ValidateResult> after, Validate(tried.changes));
  RETURN_IF_ERROR(CheckNothingNew(before->findings, after->findings));
  return tried;
}

absl::StatusOr<TriedEdit> Trial::FirstExact(const edit::Target& target,
                                            const edit::Request& request, bool validates) const {
  absl::Status refusal;
  for (const TextEdits& edits : request.timeout_minutes
                                    ? edit::WaysToSetTimeout(target, request, project_)
                                    : edit::WaysToExclude(target, request, project_)) {
    absl::StatusOr<TriedEdit> tried = Try(edits, target, request, validates);
    if (!absl::IsFailedPrecondition(tried.status())) return tried;
    // The shortest objection is to the edit that comes closest.
    if (refusal.ok() || tried.status().message().size() < refusal.message().size())
      refusal = tried.status();
  }
  std::string why = absl::StrCat(" is left as it is, because the edit ", refusal.message());
  if (refusal.ok())
    why = target.job->unresolved
              ? " calls a workflow that is not available. Pass --remote or --fetch-remotes"
              : " is not defined in a way that Muster can edit";
  return absl::FailedPreconditionError(Quote(target.name) + why);
}

absl::StatusOr<std::unique_ptr<ValidateResult>> Trial::Validate(
    std::span<const FileChange> changes) const {
  Log quiet;
  return api::Validate(With(changes), options_.validate, quiet);
}

absl::Status CheckNothingNew(const checks::Findings& before, const checks::Findings& after) {
  // An edit changes the names and the lines in other findings, so they are only counted.
  std::map<std::pair<std::string_view, std::string_view>, int> allowed;
  for (const checks::Finding& it : before.open)
    allowed[{it.check, it.location.path()}] += it.severity != Severity::kNote ? 1 : 0;
  std::vector<const checks::Finding*> serious;
  for (const checks::Finding& it : after.open) {
    if (it.severity != Severity::kNote) serious.push_back(&it);
  }
  std::ranges::stable_partition(serious, [&](const checks::Finding* it) {
    return Contains(before.open, it->message, &checks::Finding::message);
  });
  for (const checks::Finding* it : serious) {
    if (--allowed[{it->check, it->location.path()}] < 0)
      return absl::FailedPreconditionError(absl::StrCat("would raise a new ", NameOf(it->severity),
                                                        " of ", it->check, ": ", it->message));
  }
  return absl::OkStatus();
}

}  // namespace muster::api
