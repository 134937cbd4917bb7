#include "lib/sandbox/origin.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "lib/base/changes.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/expr/json.h"
#include "lib/expr/value.h"
#include "lib/host/file_io.h"
#include "lib/host/git_tree.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/sandbox/store.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {
namespace {

using expr::Value;

// Returns what a changed file is taken to be in this run. A file that --changed only names may be
// new.
ChangeKind KindOf(const std::string& path, const Store::Tree& tree,
                  const steps::EventInfo& event_info) {
  const ChangeKind kind = event_info.changes->kinds().at(path);
  if (kind != ChangeKind::kModified || event_info.real_history) return kind;
  if (!tree.files->KindOf(path).ok()) return ChangeKind::kDeleted;
  return event_info.second_time ? ChangeKind::kAdded : kind;
}

// Turns the head's tree into the base's.
void Undo(const Store::Tree& tree, const steps::EventInfo& event_info, Importer& importer) {
  for (const std::string& path : event_info.changes->paths()) {
    if (Contains(std::array{ChangeKind::kAdded, ChangeKind::kRenamedTo},
                 KindOf(path, tree, event_info))) {
      importer.Delete(path);
    } else {
      importer.SetPlaceholder(path);
    }
  }
}

// Takes the mark of a made-up commit, or the id of a real one.
std::string IdOf(const std::string& commit, const steps::Variables& ids) {
  return ids.contains(commit) ? ids.at(commit) : commit;
}

std::string PackedRefs(const steps::Variables& refs) {
  return JoinMapped(refs, "",
                    [](const auto& it) { return absl::StrCat(it.second, " ", it.first, "\n"); });
}

// Returns what a clone calls a ref of its origin.
std::string InClone(const std::string& ref) {
  return absl::StrReplaceAll(
      ref, {{plan::kBranchPrefix, "refs/remotes/origin/"}, {"refs/pull/", "refs/remotes/pull/"}});
}

}  // namespace

absl::StatusOr<History> History::Copy(const Snapshot& snapshot, const std::string& since,
                                      const Store& store, const Store::Tree& tree,
                                      const std::string& folder) {
  History history{folder};
  const GitCommand git(snapshot.root, snapshot.git->bare());
  ASSIGN_OR_RETURN(history.head, snapshot.git->Resolve(snapshot.revision.value_or("HEAD")));
  if (git.Output({"rev-parse", "--is-shallow-repository", history.head + "^{tree}"}).value_or("") !=
      "false\n" + tree.id)
    return absl::NotFoundError("the clone is shallow, or lacks these files");
  ASSIGN_OR_RETURN(history.base, snapshot.git->Resolve(since));
  ASSIGN_OR_RETURN(history.start, snapshot.git->MergeBase(history.base, history.head));
  ASSIGN_OR_RETURN(history.changes, snapshot.git->ChangedFiles(history.base, history.head));
  ASSIGN_OR_RETURN(history.author, git.Output({"log", "-1", "--no-show-signature",
                                               "--format=%an <%ae>", history.head, "--"}));
  ASSIGN_OR_RETURN(const std::string tags,
                   git.Output({"for-each-ref", "--format=%(refname) %(objectname)", "refs/tags"}));
  std::string revisions = absl::StrCat(history.head, "\n", history.base, "\n");
  for (const std::string_view line : absl::StrSplit(tags, '\n', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> tag = absl::StrSplit(line, ' ');
    absl::StrAppend(&revisions, history.tags.insert(tag).first->second, "\n");
  }
  ASSIGN_OR_RETURN(const std::string borrower, store.Borrow(git));
  MakeGitFolder(folder, {});
  RETURN_IF_ERROR(CopyObjects(borrower, revisions, folder));
  return history;
}

bool HasBase(const steps::EventInfo& event_info) {
  return event_info.changes != nullptr &&
         (plan::IsPullRequest(event_info.event) || event_info.event == plan::kMergeGroup ||
          (event_info.event == plan::kPush && event_info.ref.starts_with(plan::kBranchPrefix)));
}

absl::StatusOr<Origin> Origin::Make(const Store& store, const Store::Tree& tree,
                                    const History* history, const steps::EventInfo& event_info,
                                    bool may_have_more, const std::string& folder) {
  const bool second_time = event_info.second_time;
  MakeGitFolder(folder, {{"objects/info/alternates",
                          absl::StrCat(store.folder(), "/objects\n",
                                       history != nullptr ? history->folder + "/objects" : "")}});
  ASSIGN_OR_RETURN(Importer importer, Importer::Start(folder));
  int64_t time = UnixSeconds() + (second_time ? 100'000'000 : 0);
  const auto commit = [&](const std::vector<std::string>& parents) {
    return importer.Commit(history != nullptr ? history->author : "<>", ++time, parents);
  };
  const auto with_tree = [&](const std::vector<std::string>& parents) {
    std::string mark = commit(parents);
    importer.SetTree(tree.id);
    return mark;
  };
  Origin origin{folder, tree.id};
  if (history != nullptr) {
    // The tree is the head's own, and not that of a merge with a base that has moved on.
    origin.base = second_time ? history->base : history->start;
    origin.head = history->head;
    origin.tags = history->tags;
  } else {
    origin.base = origin.head = with_tree({});
    if (HasBase(event_info)) Undo(tree, event_info, importer);
    // The second time, the base of a pull request has moved on, and the head has two commits.
    const bool is_pull = plan::IsPullRequest(event_info.event);
    if (second_time && is_pull) origin.base = commit({origin.base});
    const int count = second_time && (is_pull || may_have_more) ? 2 : 1;
    for (int i = 0; i < count && !event_info.event.empty(); ++i)
      origin.head = with_tree({origin.head});
  }
  origin.sha = event_info.event == plan::kPullRequestTarget && HasBase(event_info) ? origin.base
                                                                                   : origin.head;
  if (event_info.event == plan::kPullRequest) origin.sha = with_tree({origin.base, origin.head});
  ASSIGN_OR_RETURN(const steps::Variables ids, importer.Finish());
  for (std::string* id : {&origin.base, &origin.head, &origin.sha}) *id = IdOf(*id, ids);
  return origin;
}

absl::StatusOr<std::string> Origin::Tip(const std::string& commit) const {
  std::string tip = JoinPath(folder, commit);
  if (Exists(tip)) return tip;
  MakeGitFolder(tip, {});
  RETURN_IF_ERROR(CopyObjects(
      folder, absl::StrCat("--shallow ", commit, "\n", commit, "\n^", tree, "\n"), tip));
  return tip;
}

steps::Variables Origin::Clone(const steps::EventInfo& event_info,
                               const steps::Checkout& checkout) const {
  const std::string& commit = CommitOf(checkout);
  const std::string head_branch = plan::FullRef(event_info.head_branch);
  steps::Variables refs = tags;
  if (!event_info.number.empty())
    refs[absl::StrCat("refs/pull/", event_info.number, "/head")] = head;
  if (!event_info.head_branch.empty()) refs[head_branch] = head;
  if (!event_info.base_branch.empty()) refs[plan::FullRef(event_info.base_branch)] = base;
  if (!event_info.ref.empty()) refs[event_info.ref] = sha;
  MakeGitFolder(folder, {{"packed-refs", PackedRefs(refs)}});

  std::string own = checkout.at_head ? "" : event_info.ref;
  if (checkout.on_head_branch) own = head_branch;
  // A ref that is not known may be a branch.
  if (event_info.ref.empty() && event_info.second_time) own = plan::FullRef("unknown");
  std::erase_if(refs, [&](const auto& it) {
    return checkout.depth != 0 || it.first.starts_with("refs/pull/");
  });
  if (!own.empty()) refs[own] = commit;
  steps::Variables cloned;
  for (const auto& [ref, id] : refs) cloned[InClone(ref)] = id;
  const bool on_branch = own.starts_with(plan::kBranchPrefix);
  if (on_branch) cloned[own] = commit;
  const std::string url =
      "https://github.com/" + (event_info.repository.empty() ? sha : event_info.repository);
  steps::Variables files = {
      {"HEAD", absl::StrCat(on_branch ? "ref: " + own : commit, "\n")},
      {"packed-refs", PackedRefs(cloned)},
      {"config", absl::StrCat("[gc]\nauto = 0\n[remote \"origin\"]\nurl = ", url,
                              "\nfetch = +refs/heads/*:refs/remotes/origin/*\n[url \"file://",
                              folder, "\"]\ninsteadOf = ", url, "\n")}};
  if (checkout.depth == 1) files["shallow"] = commit + "\n";
  return files;
}

std::string PullRequestFiles(const Store::Tree& tree, const steps::EventInfo& event_info) {
  const Value lines = Value::Number(event_info.second_time ? 100'000 : 1);
  expr::Array files;
  for (const std::string& path : event_info.changes->paths()) {
    // These are in the order of ChangeKind.
    constexpr std::array<std::string_view, 6> kStatus = {"added", "removed", "modified",
                                                         "",      "renamed", "changed"};
    const std::string_view status = kStatus.at(static_cast<size_t>(KindOf(path, tree, event_info)));
    if (status.empty()) continue;
    files.items.push_back(Value::Of(expr::Object{{{"filename", Value::String(path)},
                                                  {"status", Value::String(status)},
                                                  {"sha", lines},
                                                  {"additions", lines},
                                                  {"deletions", lines},
                                                  {"changes", lines}}}));
  }
  return expr::PrettyJson(Value::Of(std::move(files)));
}

}  // namespace muster::sandbox
