#include "lib/sandbox/store.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/expr/json.h"
#include "lib/expr/value.h"
#include "lib/host/file_io.h"
#include "lib/host/git_tree.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/sandbox/spawn.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {
namespace {

using expr::Value;

using Kind = FileTree::Kind;

std::string Quoted(std::string_view path) { return absl::StrCat("\"", absl::CEscape(path), "\""); }

class Copier {
 public:
  Copier(const FileTree& files, std::optional<std::vector<std::string>> only, Importer& importer,
         Store& store)
      : files_(files), only_(std::move(only)), importer_(importer), store_(store) {}

  absl::Status Copy(const std::string& folder) {
    constexpr int kDeepest = 100;
    ASSIGN_OR_RETURN(const std::vector<FileTree::Entry> entries, files_.EntriesOf(folder));
    for (const FileTree::Entry& entry : entries) {
      if (++entries_ > kMostNewFiles || bytes_ > kMostDiskBytes ||
          std::ranges::count(folder, '/') > kDeepest)
        return absl::OutOfRangeError("it is too large");
      const bool is_name = !entry.name.empty() && !absl::StrContains(entry.name, '/') &&
                           !HasWord(". .. .git", absl::AsciiStrToLower(entry.name));
      if (is_name) RETURN_IF_ERROR(Copy(JoinPath(folder, entry.name), entry));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Copy(const std::string& path, const FileTree::Entry& entry) {
    const bool listed = only_ && std::ranges::binary_search(*only_, path);
    if (entry.kind == Kind::kSubmodule || (entry.kind == Kind::kFolder && listed)) {
      store_.submodules.push_back(path);
      importer_.SetSubmodule(path);
    } else if (entry.kind == Kind::kFolder && HoldsAny(path + "/")) {
      return Copy(path);
    } else if ((entry.kind == Kind::kFile || entry.kind == Kind::kLink) && (listed || !only_)) {
      const std::string content =
          files_.ContentOf(path, entry.kind).value_or(std::string(kPlaceholderFile));
      store_.lacks_files |= content == kPlaceholderFile;
      bytes_ += std::ssize(content);
      const char* file_mode = entry.executable ? "100755" : "100644";
      importer_.SetFile(path, entry.kind == Kind::kLink ? "120000" : file_mode, content);
    }
    return absl::OkStatus();
  }

  bool HoldsAny(const std::string& folder) const {
    if (!only_) return true;
    const auto next = std::ranges::upper_bound(*only_, folder);
    return next != only_->end() && next->starts_with(folder);
  }

  const FileTree& files_;
  std::optional<std::vector<std::string>> only_;
  Importer& importer_;
  Store& store_;
  int64_t entries_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace

absl::StatusOr<Store> Store::Make(const Snapshot& snapshot, const std::string& folder) {
  std::optional<std::vector<std::string>> only;
  if (snapshot.git && !snapshot.revision) {
    ASSIGN_OR_RETURN(only, snapshot.git->UnignoredFiles());
  }
  Store store{snapshot.files, folder};
  ASSIGN_OR_RETURN(Importer importer, Importer::Start(folder));
  importer.Commit(0, {});
  RETURN_IF_ERROR(Copier(*snapshot.files, std::move(only), importer, store).Copy(""));
  ASSIGN_OR_RETURN(const std::vector<std::string> commits, importer.Finish());
  store.commit = commits.at(0);
  ASSIGN_OR_RETURN(
      store.tree,
      GitCommand(folder, /*bare=*/true).Output({"rev-parse", store.commit + "^{tree}"}));
  return store;
}

absl::StatusOr<Importer> Importer::Start(const std::string& folder, const std::string& lender) {
  const GitCommand git(folder, /*bare=*/true);
  RETURN_IF_ERROR(
      git.Output({"init", "--quiet", "--bare", "--template=", "--object-format=sha1"}).status());
  if (!lender.empty())
    RETURN_IF_ERROR(ReplaceFile(folder + "/objects/info/alternates", lender + "/objects\n"));
  ASSIGN_OR_RETURN(std::unique_ptr<Subprocess> process,
                   git.Start(std::vector<std::string>{"-c", "pack.compression=0", "fast-import",
                                                      "--quiet", "--depth=0"}));
  return Importer(std::move(process));
}

std::string Importer::Commit(int64_t time, std::span<const std::string> parents) {
  const std::string_view message =
      parents.size() > 1 ? "Merge a change into its base\n" : "Change something\n";
  std::string mark = absl::StrCat(":", ++commits_);
  Write(absl::StrCat("commit refs/made-up\nmark ", mark,
                     "\ncommitter contributor <contributor@example.invalid> ", time,
                     " +0000\ndata ", message.size(), "\n", message));
  for (const std::string& parent : parents)
    Write(absl::StrCat(&parent == parents.data() ? "from " : "merge ", parent, "\n"));
  return mark;
}

void Importer::SetTree(std::string_view tree) { Write(absl::StrCat("M 040000 ", tree, " \"\"\n")); }

void Importer::SetFile(std::string_view path, std::string_view mode, std::string_view content) {
  Write(
      absl::StrCat("M ", mode, " inline ", Quoted(path), "\ndata ", content.size(), "\n", content));
}

void Importer::SetSubmodule(std::string_view path) {
  constexpr size_t kIdLength = 40;
  Write(absl::StrCat("M 160000 ", std::string(kIdLength, '1'), " ", Quoted(path), "\n"));
}

void Importer::Delete(std::string_view path) { Write(absl::StrCat("D ", Quoted(path), "\n")); }

void Importer::SetRef(std::string_view ref, std::string_view commit) {
  Write(absl::StrCat("reset ", absl::CEscape(ref), "\nfrom ", commit, "\n"));
}

absl::StatusOr<std::vector<std::string>> Importer::Finish() {
  Write("\n");
  for (int mark = 1; mark <= commits_; ++mark) Write(absl::StrCat("get-mark :", mark, "\n"));
  const Subprocess::Result result = git_->Finish();
  if (result.exit_code != 0)
    return absl::UnavailableError(
        absl::StrCat("git fails: ", result.err.substr(0, result.err.find('\n'))));
  return absl::StrSplit(result.out, '\n', absl::SkipEmpty());
}

namespace {

// Turns the head's tree into the base's.
void Undo(const std::string& path, const Store& store, bool was_added, Importer& importer) {
  if (!store.files->KindOf(path).ok()) {
    importer.SetFile(path, "100644", absl::StrCat("what ", path, " held\n"));
  } else if (was_added) {
    importer.Delete(path);
  } else {
    importer.SetFile(path, "100644", store.files->Read(path).value_or("") + "\nan older line\n");
  }
}

}  // namespace

bool ShowsChanges(const steps::EventInfo& event_info) {
  return event_info.changed_files &&
         (event_info.event == plan::kPullRequest || event_info.event == plan::kMergeGroup ||
          (event_info.event == plan::kPush && event_info.ref.starts_with(plan::kBranchPrefix)));
}

std::string NumberOf(const steps::EventInfo& event_info) {
  if (!event_info.changed_files || !plan::IsPullRequest(event_info.event)) return "";
  return "1";
}

absl::StatusOr<Origin> Origin::Make(const Store& store, const steps::EventInfo& event_info,
                                    const std::string& folder) {
  const int64_t time = event_info.second_time ? 1'700'000'000 : 1'600'000'000;
  const bool merges = event_info.event == plan::kPullRequest;
  const bool runs_on_base =
      event_info.event == plan::kPullRequestTarget && event_info.changed_files;
  const bool has_older_base = ShowsChanges(event_info) || runs_on_base;
  ASSIGN_OR_RETURN(Importer importer, Importer::Start(folder, store.folder));

  // The second time, the base has a longer history and a pull request has two commits.
  std::string tip = store.commit;
  if (event_info.second_time) tip = importer.Commit(time, {&tip, 1});
  const std::string base = importer.Commit(time + 1, {&tip, 1});
  if (has_older_base) {
    for (const std::string& path : *event_info.changed_files)
      Undo(path, store, event_info.second_time, importer);
  }
  std::string head = importer.Commit(time + 2, {&base, 1});
  importer.SetTree(store.tree);
  if (event_info.second_time && merges) head = importer.Commit(time + 3, {&head, 1});
  std::string sha = runs_on_base ? base : head;
  if (merges) {
    sha = importer.Commit(time + 4, std::array{base, head});
    importer.SetTree(store.tree);
    importer.SetRef("refs/pull/1/head", head);
  }
  if (!event_info.head_branch.empty()) importer.SetRef(plan::FullRef(event_info.head_branch), head);
  importer.SetRef(plan::FullRef(event_info.base_branch), has_older_base ? base : head);
  if (!event_info.ref.empty()) importer.SetRef(event_info.ref, sha);

  ASSIGN_OR_RETURN(const std::vector<std::string> ids, importer.Finish());
  const auto id_of = [&](const std::string& mark) { return ids.at(std::stoi(mark.substr(1)) - 1); };
  return Origin{folder, id_of(base), id_of(head), id_of(sha)};
}

std::string PullRequestFiles(const Store& store, const steps::EventInfo& event_info) {
  std::vector<std::string> paths = event_info.changed_files.value_or(std::vector<std::string>());
  std::ranges::sort(paths);
  const Value lines = Value::Number(event_info.second_time ? 100'000 : 1);
  return expr::PrettyJson(Value::Of(expr::Array{Mapped(paths, [&](const std::string& path) {
    const char* status = event_info.second_time ? "added" : "modified";
    return Value::Of(expr::Object{{
        {"filename", Value::String(path)},
        {"status", Value::String(store.files->KindOf(path).ok() ? status : "removed")},
        {"additions", lines},
        {"deletions", lines},
        {"changes", lines},
    }});
  })}));
}

}  // namespace muster::sandbox
