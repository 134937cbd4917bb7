#include "lib/sandbox/checkouts.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/sandbox/stand_ins.h"
#include "lib/sandbox/store.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {
namespace {

namespace fs = std::filesystem;

}  // namespace

bool Checkouts::MakeFolder(const std::string& path) const {
  if (path == site_.At("job")) return true;
  if (!MakeFolder(fs::path(path).parent_path())) return false;
  std::error_code ignored;
  fs::create_directory(path, ignored);
  return fs::is_directory(fs::symlink_status(path, ignored));
}

absl::Status Checkouts::Clear(const std::string& path) {
  std::vector<std::string> leftovers = {path};
  std::erase_if(placed_, [&](const auto& it) {
    const auto& [folder, kept] = it;
    if (!PathWithin(path, folder)) return false;
    if (!MakeFolder(folder) || std::rename(folder.c_str(), (kept->folder + "/tree").c_str()) != 0)
      kept->content.clear();
    leftovers.push_back(kept->folder + "/tree/.git");
    kept->is_placed = false;
    return true;
  });
  for (const std::string& leftover : leftovers) {
    std::error_code error;
    fs::remove_all(leftover, error);
    if (error)
      RETURN_IF_ERROR(
          site_.RunOwn(R"(chmod u+rwx "${OLD%/*}"; chmod -R u+rwx "$OLD" || :; rm -rf "$OLD")",
                       {{"OLD", leftover}}));
  }
  return absl::OkStatus();
}

absl::Status Checkouts::Tidy() {
  std::error_code error;
  fs::permissions(site_.At("job"), fs::perms::owner_all, error);
  // All trees lie in `work`, which a step may have renamed.
  RETURN_IF_ERROR(Clear(site_.At("job/work")));
  for (const auto& entry : fs::directory_iterator(site_.At("job"), error))
    RETURN_IF_ERROR(Clear(entry.path()));
  return absl::OkStatus();
}

absl::Status Checkouts::Place(const Order& order, const steps::Variables& git_files) {
  if (!MakeFolder(fs::path(order.folder).parent_path()))
    return absl::FailedPreconditionError("its folder is behind a link");
  RETURN_IF_ERROR(Clear(order.folder));
  NoteChange(order.folder);
  const std::string kind = absl::StrCat(order.repository, " ", order.cone, order.sparse);
  const auto found =
      std::ranges::find_if(kept_, [&](const Kept& it) { return it.kind == kind && !it.is_placed; });
  Kept& kept = found != kept_.end()
                   ? *found
                   : kept_.emplace_back(kind, site_.At(absl::StrCat("kept/", kept_.size())));
  std::error_code error;
  if (kept.content != order.content) {
    kept.content.clear();
    fs::create_directory(kept.folder, error);
    MakeGitFolder(kept.folder + "/git", {{"objects/info/alternates", order.origin + "/objects"},
                                         {"config", "[core]\nrepositoryformatversion = 0\n"}});
    RETURN_IF_ERROR(site_.RunOwn(kCheckoutScript, {{"KEPT", kept.folder},
                                                   {"CONTENT", order.content},
                                                   {"SPARSE", order.sparse},
                                                   {"CONE", order.cone ? "--cone" : "--no-cone"}}));
    kept.content = order.content;
  }
  fs::rename(kept.folder + "/tree", order.folder, error);
  if (error) return absl::UnavailableError(error.message());
  kept.is_placed = true;
  placed_[order.folder] = &kept;
  if (git_files.empty()) return absl::OkStatus();
  if (!fs::create_directory(order.folder + "/.git", error))
    return absl::UnavailableError("it has a .git already");
  MakeGitFolder(order.folder + "/.git", git_files);
  fs::create_hard_link(kept.folder + "/git/index", order.folder + "/.git/index", error);
  return absl::OkStatus();
}

void Checkouts::NoteChange(const std::string& path) {
  for (const auto& [folder, kept] : placed_) {
    if (PathWithin(folder, path) || PathWithin(path, folder)) kept->content.clear();
  }
}

}  // namespace muster::sandbox
