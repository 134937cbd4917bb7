#include "lib/planner/sides.h"

#include <algorithm>
#include <array>
#include <cstddef>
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
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/expr/source.h"
#include "lib/host/file_io.h"
#include "lib/host/git.h"
#include "lib/host/snapshot.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/planner/plans.h"
#include "lib/planner/project.h"
#include "lib/workflow/workflow.h"

namespace muster::planner {
namespace {

bool IsFile(const std::string& path) { return Exists(path) && !IsFolder(path); }

// Returns whether this is written in a way that only a path can be, and not a revision.
bool IsPlainlyPath(std::string_view side) {
  return side.starts_with('/') || side.ends_with('/') || side == "." || side == ".." ||
         side.starts_with("./") || absl::StrContains(side, "../");
}

// A branch may share its name with any other folder or file, such as `docs`.
bool LooksLikeSide(const std::string& path) {
  return IsFolder(path) ? IsFolder(path + "/.github") || GitRepository::At(path)
                        : Exists(path) && path.ends_with(".txtpb");
}

bool IsTracked(const std::string& path) {
  const std::optional<GitRepository> git = GitRepository::Enclosing(".");
  return git && git->Tracks(path);
}

absl::Status Ambiguous(const std::string& side) {
  return absl::InvalidArgumentError(absl::StrCat(
      Quote(side), " names both a revision and a path; write ./", side, " or the commit's id"));
}

absl::StatusOr<Snapshot> OpenFolder(const std::string& folder) {
  if (GitRepository::At(folder)) return OpenSnapshot(folder, std::nullopt);
  Snapshot snapshot = SnapshotOfFolder(folder);
  if (HasCiOfItsOwn(folder)) return snapshot;
  ASSIGN_OR_RETURN(const std::vector<FileTree::Entry> entries, snapshot.files->List(""));
  const bool below_root = IsFolder(folder + "/workflows") || IsTracked(folder) ||
                          std::ranges::any_of(NamesOf(entries), workflow::IsWorkflowFile);
  if (!below_root) return snapshot;
  return absl::InvalidArgumentError(absl::StrCat(Quote(folder), " has no ", kWorkflowFolder,
                                                 " in it; name the repository's root"));
}

// The file replaces the working tree's catalog. With `alone`, it is opened without any workflows.
absl::StatusOr<Snapshot> OpenCatalog(const std::string& file,
                                     const std::optional<std::string>& repo, bool alone) {
  ASSIGN_OR_RETURN(Snapshot snapshot, OpenSnapshot(repo, std::nullopt));
  if (alone) snapshot = {.files = SnapshotOfFiles({}).files, .root = snapshot.root};
  snapshot.catalog = file;
  snapshot.name = file;
  return snapshot;
}

absl::StatusOr<Snapshot> OpenSide(const std::string& side, std::span<const std::string> all,
                                  const std::optional<std::string>& repo) {
  const auto only_paths = [&] {
    return all.size() == 2 && std::ranges::all_of(all, [&](const std::string& it) {
             return Exists(it) && !OpenSnapshot(repo, it).ok();
           });
  };
  if (!IsPlainlyPath(side) || !Exists(side)) {
    absl::StatusOr<Snapshot> revision = OpenSnapshot(repo, side);
    if (revision.ok()) return LooksLikeSide(side) ? Ambiguous(side) : std::move(revision);
    if (!Exists(side))
      return Prefixed(absl::StrCat(Quote(side), " is not a file or folder"), revision.status());
    // A shallow clone may lack the revision that a committed file is named after.
    if (!side.ends_with(".txtpb") && IsTracked(side) && !only_paths())
      return Prefixed(absl::StrCat("write ./", side, " if you mean the path"), revision.status());
  }
  if (IsFolder(side)) return OpenFolder(side);
  return OpenCatalog(side, repo, !repo && std::ranges::all_of(all, IsFile) && only_paths());
}

absl::StatusOr<Sides> OpenRange(const std::string& range, const std::optional<std::string>& repo) {
  const bool from_merge_base = absl::StrContains(range, "...");
  std::pair<std::string, std::string> ends =
      absl::StrSplit(range, absl::MaxSplits(from_merge_base ? "..." : "..", 1));
  if (ends.first.empty()) ends.first = "HEAD";
  if (ends.second.empty()) ends.second = "HEAD";
  ASSIGN_OR_RETURN(Snapshot head, OpenSnapshot(repo, ends.second));
  if (from_merge_base) {
    ASSIGN_OR_RETURN(ends.first, head.git->MergeBase(ends.first, ends.second));
  }
  ASSIGN_OR_RETURN(Snapshot base, OpenSnapshot(repo, ends.first));
  return Sides{std::move(base), std::move(head)};
}

}  // namespace

absl::StatusOr<Sides> OpenSides(std::span<const std::string> arguments,
                                const std::optional<std::string>& repo) {
  if (arguments.size() > 2)
    return absl::InvalidArgumentError("name a base and a head, and no more");
  if (arguments.empty()) {
    Sides sides;
    ASSIGN_OR_RETURN(sides.head, OpenSnapshot(repo, std::nullopt));
    if (!sides.head.git || sides.head.git->bare())
      return absl::InvalidArgumentError(
          "there is no checkout here, so name a base and a head; see --help");
    ASSIGN_OR_RETURN(sides.base, OpenSnapshot(repo, "HEAD"));
    return sides;
  }
  const std::string& base = arguments[0];
  if (absl::StrContains(base, "..") && !IsPlainlyPath(base) &&
      (arguments.size() == 1 || !Exists(base))) {
    if (arguments.size() > 1)
      return absl::InvalidArgumentError(absl::StrCat(
          Quote(base), " is a range, which names both sides; remove the second argument"));
    return OpenRange(base, repo);
  }
  Sides sides;
  ASSIGN_OR_RETURN(sides.base, OpenSide(base, arguments, repo));
  ASSIGN_OR_RETURN(sides.head, arguments.size() == 2 ? OpenSide(arguments[1], arguments, repo)
                                                     : OpenSnapshot(repo, std::nullopt));
  return sides;
}

void ShareRepository(const Sides& sides, Project& base, Project& head) {
  if (!head.repository.name) head.repository.name = base.repository.name;
  if (!base.repository.name || !sides.base.git) base.repository.name = head.repository.name;
  if (!head.catalog->facts.default_branch && !sides.head.git)
    head.repository.default_branch = base.repository.default_branch;
  if (!base.catalog->facts.default_branch)
    base.repository.default_branch = head.repository.default_branch;
}

namespace {

using Plans = std::vector<std::vector<plan::Plan>>;
using Options = std::array<PlanOptions, 2>;

// The outputs whose steps are unreliable, by workflow and name.
using UnreliableOutputs =
    std::map<std::pair<std::string, std::string>, std::shared_ptr<const expr::DecidingStep>>;

UnreliableOutputs UnreliableOutputsIn(const plan::Plan& plan) {
  UnreliableOutputs unreliable;
  for (const plan::Job& job : plan.jobs) {
    for (const auto& source : job.Unknowns()) {
      if (source->step != nullptr && source->step->unreliable_run)
        unreliable[{job.workflow, source->name}] = source->step;
    }
  }
  return unreliable;
}

// Whether the plan has the job whose output this is.
bool HasProducer(const plan::Plan& plan, const std::string& workflow, const std::string& output) {
  const plan::Run* run = plan.RunOf(workflow);
  return run != nullptr && std::ranges::any_of(run->visits, [&](const auto& visit) {
           return output.starts_with(absl::StrCat("needs.", visit->job_ids, "."));
         });
}

void BlockOneSided(const plan::Plan& plan, const plan::Plan& other, bool is_base,
                   Options& options) {
  const UnreliableOutputs others = UnreliableOutputsIn(other);
  for (const auto& [key, step] : UnreliableOutputsIn(plan)) {
    const auto& [workflow, name] = key;
    if (others.contains(key) || !HasProducer(other, workflow, name)) continue;
    auto mirrored = std::make_shared<expr::DecidingStep>(*step);
    mirrored->unreliable_run->why =
        absl::StrCat(is_base ? "before" : "after", " the change, ", step->unreliable_run->why);
    options[is_base ? 0 : 1].blocked[workflow].try_emplace(name, step);
    options[is_base ? 1 : 0].blocked[workflow].try_emplace(name, mirrored);
  }
}

absl::StatusOr<Plans> PlanEach(const std::array<const Project*, 2>& projects,
                               std::span<const plan::Scenario> scenarios, const Options& options) {
  // One side goes after the other, so that the head can take over the copies and results of the
  // base.
  Plans plans(2);
  for (size_t i = 0; i < plans.size(); ++i) {
    ASSIGN_OR_RETURN(plans[i], MakePlans(*projects[i], scenarios, options[i]));
  }
  return plans;
}

}  // namespace

absl::StatusOr<Plans> PlanBothSides(const std::array<const Project*, 2>& projects,
                                    std::span<const plan::Scenario> scenarios) {
  if (projects[0]->machine == nullptr) return MakePlans(projects, scenarios, {.trace = true});
  Options options = {{{.trace = true}, {.trace = true}}};
  ASSIGN_OR_RETURN(Plans plans, PlanEach(projects, scenarios, options));
  for (size_t i = 0; i < scenarios.size(); ++i) {
    BlockOneSided(plans[0][i], plans[1][i], /*is_base=*/true, options);
    BlockOneSided(plans[1][i], plans[0][i], /*is_base=*/false, options);
  }
  if (options[0].blocked.empty()) return plans;
  return PlanEach(projects, scenarios, options);
}

}  // namespace muster::planner
