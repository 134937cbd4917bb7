#include "lib/host/git_tree.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/host/process.h"

namespace muster {

GitCommand::GitCommand(const std::string& root, bool bare)
    : root_(root),
      options_({"-C", root, bare ? "--git-dir=." : "--git-dir=.git", "--no-optional-locks",
                "--no-replace-objects", "--literal-pathspecs", "--no-pager", "-c",
                "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"}) {
  if (!bare) options_.emplace_back("--work-tree=.");
}

absl::StatusOr<GitCommand> GitCommand::WithoutFilters() const {
  const auto keys = Output({"config", "-z", "--name-only", "--get-regexp", R"(^filter\.)"});
  if (!absl::IsNotFound(keys.status())) RETURN_IF_ERROR(keys.status());
  GitCommand command = *this;
  // Unlike -c, this takes a key with an equals sign in it.
  for (const std::string_view key : absl::StrSplit(keys.value_or(""), '\0', absl::SkipEmpty()))
    command.options_.push_back(absl::StrCat("--config-env=", key, "=MUSTER_NOTHING"));
  return command;
}

GitCommand GitCommand::WithTransports() const {
  GitCommand command = *this;
  command.protocols_ = "https:http:ssh:git:file";
  return command;
}

absl::StatusOr<std::unique_ptr<Subprocess>> GitCommand::Start(
    std::span<const std::string> arguments) const {
  std::vector<std::string> line = {"git"};
  Append(line, options_);
  Append(line, arguments);
  // Names without a value are unset. A hook inherits those from the git that runs it, perhaps in
  // another repository.
  return Subprocess::Start(
      std::move(line),
      {"GIT_ALLOW_PROTOCOL=" + protocols_, "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0",
       "MUSTER_NOTHING=", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_CONFIG"});
}

absl::StatusOr<std::string> GitCommand::Output(std::span<const std::string> arguments) const {
  const auto git = Start(arguments);
  if (!git.ok()) return absl::UnavailableError(git.status().message());
  const Subprocess::Result result = (*git)->Finish();
  if (result.exit_code == 0) return std::string(absl::StripSuffix(result.out, "\n"));
  // git exits with 1 when the answer is no, and with more when it cannot answer.
  return absl::Status(
      result.exit_code == 1 ? absl::StatusCode::kNotFound : absl::StatusCode::kUnavailable,
      absl::StrCat("git failed in ", root_, ": ", absl::StripAsciiWhitespace(result.err)));
}

namespace {

FileTree::Kind KindOfMode(std::string_view mode) {
  if (mode.starts_with("100")) return FileTree::Kind::kFile;
  if (mode.starts_with("120")) return FileTree::Kind::kLink;
  return mode.starts_with("160") ? FileTree::Kind::kSubmodule : FileTree::Kind::kFolder;
}

constexpr std::string_view kGithubFolder = ".github";

absl::Status LeftOut(const std::string& path) {
  return absl::DataLossError(
      absl::StrCat("this sparse checkout leaves out ", path,
                   "; add it with `git sparse-checkout`, or name a revision"));
}

}  // namespace

absl::StatusOr<std::string> GitTree::IdOf(const std::string& path) const {
  ASSIGN_OR_RETURN(Object object, Find(path));
  return std::move(object.id);
}

absl::StatusOr<FileTree::Kind> GitTree::KindOf(const std::string& path) const {
  ASSIGN_OR_RETURN(const Object object, Find(path));
  return object.kind;
}

absl::StatusOr<std::string> GitTree::ContentOf(const std::string& path, Kind /*kind*/) const {
  ASSIGN_OR_RETURN(const Object object, Find(path));
  return Load(object.id, path);
}

absl::StatusOr<std::vector<FileTree::Entry>> GitTree::EntriesOf(const std::string& folder) const {
  ASSIGN_OR_RETURN(const Folder* objects, Open(folder));
  return Mapped(*objects, [](const auto& it) {
    return Entry{it.first, it.second.kind, it.second.executable};
  });
}

absl::StatusOr<GitTree::Object> GitTree::Find(const std::string& path) const {
  if (path.empty()) return Object{Kind::kFolder, commit_ + "^{tree}"};
  ASSIGN_OR_RETURN(const Folder* folder, Open(std::filesystem::path(path).parent_path()));
  const auto found = folder->find(BaseName(path));
  if (found == folder->end()) return NoSuchFile();
  return found->second;
}

absl::StatusOr<const GitTree::Folder*> GitTree::Open(const std::string& folder) const {
  const std::scoped_lock lock(mutex_);
  if (const auto known = folders_.find(folder); known != folders_.end()) return &known->second;
  ASSIGN_OR_RETURN(const Object tree, Find(folder));
  if (tree.kind != Kind::kFolder) return NoSuchFile();
  ASSIGN_OR_RETURN(const std::string bytes, Load(tree.id, folder + "/"));
  Folder& objects = folders_[folder];
  // An entry is "MODE NAME", a zero byte and an object id in binary.
  for (std::string_view rest = bytes; !rest.empty();) {
    const std::string_view entry = rest.substr(0, rest.find('\0'));
    rest.remove_prefix(std::min(rest.size(), entry.size() + 1));
    const std::string_view id = rest.substr(0, commit_.size() / 2);
    rest.remove_prefix(id.size());
    objects[std::string(entry.substr(entry.find(' ') + 1))] = {
        KindOfMode(entry), absl::BytesToHexString(id), entry.starts_with("1007")};
  }
  return &objects;
}

absl::StatusOr<std::string> GitTree::Load(const std::string& id, const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  absl::StatusOr<std::string> bytes = Request(id);
  if (bytes.ok()) return bytes;
  cat_file_ = nullptr;  // It has ended, or is in the middle of an answer.
  if (absl::IsOutOfRange(bytes.status())) return bytes;
  return absl::DataLossError(
      absl::StrCat("this clone lacks the object for ", path, " of commit ", commit_.substr(0, 10),
                   "; Muster fetches nothing, so clone it without a filter, or repair it"));
}

absl::StatusOr<std::string> GitTree::Request(const std::string& id) const {
  if (cat_file_ == nullptr) {
    ASSIGN_OR_RETURN(cat_file_, git_.Start(std::vector<std::string>{"cat-file", "--batch"}));
  }
  RETURN_IF_ERROR(cat_file_->Write(id + "\n"));
  // "ID TYPE SIZE", or "ID missing".
  ASSIGN_OR_RETURN(const std::string header, cat_file_->ReadLine());
  size_t size = 0;
  if (!absl::SimpleAtoi(header.substr(header.rfind(' ') + 1), &size)) return NoSuchFile();
  if (size > kMaxSourceBytes) return FileTooLarge();
  ASSIGN_OR_RETURN(std::string content, cat_file_->Read(size + 1));
  content.pop_back();
  return content;
}

const CheckoutTree::Listing& CheckoutTree::ListingFor(const std::string& path) const {
  const bool in_github = path.substr(0, path.find('/')) == kGithubFolder;
  Listing& listing = in_github ? github_ : whole_;
  std::call_once(listing.made, [&] {
    const absl::StatusOr<std::string> output =
        GitCommand(root_, /*bare=*/false)
            .Output({"ls-files", "-t", "-z", "--cached", "--others", "--exclude-standard", "--",
                     std::string(in_github ? kGithubFolder : ".")});
    listing.failed = !output.ok();
    // Each entry is a letter for its status, a space and a path.
    for (const std::string_view entry :
         absl::StrSplit(output.value_or(""), '\0', absl::SkipEmpty())) {
      listing.files.emplace_back(absl::StripSuffix(entry.substr(2), "/"));
      if (entry.starts_with('S')) listing.left_out.push_back(listing.files.back());
    }
    std::ranges::sort(listing.files);
  });
  return listing;
}

bool CheckoutTree::IsListed(const std::string& path) const {
  if (path.empty() || BaseName(path) == ".git") return true;
  const Listing& listing = ListingFor(path);
  if (listing.failed || std::ranges::binary_search(listing.files, path)) return true;
  const auto below = std::ranges::lower_bound(listing.files, path + "/");
  if (below != listing.files.end() && below->starts_with(path + "/")) return true;
  // git lists a submodule as one file, and its own rules say what is ignored in it.
  for (size_t slash = path.find('/'); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    const std::string above = path.substr(0, slash);
    if (!std::ranges::binary_search(listing.files, above)) continue;
    const std::scoped_lock lock(mutex_);
    return submodules_.try_emplace(above, JoinPath(root_, above))
        .first->second.IsListed(path.substr(slash + 1));
  }
  return false;
}

absl::StatusOr<FileTree::Kind> CheckoutTree::KindOf(const std::string& path) const {
  absl::StatusOr<Kind> kind = disk_.KindOf(path);
  if (kind.ok() && *kind != Kind::kSpecial && !IsListed(path))
    return absl::NotFoundError("git ignores it, so it is not part of the repository");
  if (absl::IsNotFound(kind.status()) &&
      std::ranges::binary_search(ListingFor(path).left_out, path))
    return LeftOut(path);
  return kind;
}

absl::StatusOr<std::vector<FileTree::Entry>> CheckoutTree::EntriesOf(
    const std::string& folder) const {
  const std::string prefix = folder.empty() ? "" : folder + "/";
  const std::vector<std::string>& left_out = ListingFor(folder).left_out;
  for (auto file = std::ranges::lower_bound(left_out, prefix);
       file != left_out.end() && file->starts_with(prefix); ++file) {
    if (!disk_.KindOf(file->substr(0, file->find('/', prefix.size()))).ok()) return LeftOut(*file);
  }
  ASSIGN_OR_RETURN(std::vector<Entry> entries, disk_.EntriesOf(folder));
  std::erase_if(entries, [&](const Entry& entry) {
    return entry.kind != Kind::kSpecial && !IsListed(prefix + entry.name);
  });
  return entries;
}

}  // namespace muster
