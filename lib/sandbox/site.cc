#include "lib/sandbox/site.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/host/file_io.h"
#include "lib/host/git.h"
#include "lib/host/snapshot.h"
#include "lib/sandbox/confine.h"
#include "lib/sandbox/file_access.h"
#include "lib/sandbox/guard.h"
#include "lib/sandbox/job_session.h"
#include "lib/sandbox/scratch.h"
#include "lib/sandbox/spawn.h"
#include "lib/sandbox/stand_ins.h"
#include "lib/sandbox/store.h"
#include "lib/sandbox/system_files.h"
#include "lib/steps/machine.h"

namespace muster::sandbox {
namespace {

std::vector<std::string> Assignments(const steps::Variables& variables) {
  return Mapped(variables, [](const auto& it) { return absl::StrCat(it.first, "=", it.second); });
}

absl::StatusOr<Snapshot> OpenRemote(const Options& options, const std::string& repository,
                                    const std::string& ref) {
  const auto* given =
      FindLast(options.remotes, [&](const auto& it) { return EqualsFolded(it.first, repository); });
  if (given == nullptr || !GitRepository::At(given->second))
    return absl::NotFoundError(
        absl::StrCat("name a clone of it with --remote ", repository, "=DIR"));
  auto snapshot = OpenSnapshot(given->second, ref.empty() ? "HEAD" : ref);
  if (!snapshot.ok()) snapshot = OpenSnapshot(given->second, "origin/" + ref);
  return snapshot.ok() ? snapshot : absl::NotFoundError("its clone has no " + Quote(ref));
}

}  // namespace

size_t Fingerprint(const steps::EventInfo& it) {
  return absl::HashOf(it.event, it.repository, it.ref, it.base_branch, it.head_branch,
                      it.changed_files, it.has_plain_commits, it.second_time);
}

Site::Site(Snapshot snapshot, Options options, Scratch scratch)
    : snapshot_(std::move(snapshot)), options_(std::move(options)), scratch_(std::move(scratch)) {
  std::vector<std::string> private_folders = {snapshot_.root, scratch_.root()};
  for (const auto& [name, folder] : options_.remotes) private_folders.push_back(folder);
  system_ = FindSystemFiles(options_.user_path, private_folders);
  file_access_ = {
      system_.readable, {scratch_.Folder("files"), "/dev/null"}, {scratch_.Folder("job")}};
  for (const char* name : {"bin", "missing", "facts", "git"})
    file_access_.readable.push_back(scratch_.Folder(name));
  scratch_.Folder("kept");
}

absl::StatusOr<std::unique_ptr<Site>> Site::Make(Snapshot snapshot, Options options) {
  ASSIGN_OR_RETURN(Scratch scratch, Scratch::Make());
  std::unique_ptr<Site> site(new Site(std::move(snapshot), std::move(options), std::move(scratch)));
  RETURN_IF_ERROR(ReplaceFile(site->At("bin/gh"), kGhScript));
  chmod(site->At("bin/gh").c_str(), S_IRWXU);
  for (const auto& [name, program] : site->system_.substitutes) {
    if (name != "gh" && symlink(program.c_str(), site->At("bin/" + name).c_str()) != 0)
      return absl::ErrnoToStatus(errno, "cannot write to " + site->At("bin"));
  }
  RETURN_IF_ERROR(site->Tidy());
  return site;
}

absl::StatusOr<const Store*> Site::StoreOf(const std::string& repository, const std::string& ref) {
  const auto [entry, is_new] = stores_.try_emplace(absl::StrCat(FoldCase(repository), "@", ref));
  if (is_new) {
    const absl::StatusOr<Snapshot> snapshot =
        repository.empty() ? snapshot_ : OpenRemote(options_, repository, ref);
    const std::string folder = scratch_.Folder(absl::StrCat("git/store", stores_.size()));
    entry->second = snapshot.ok() ? Store::Make(*snapshot, folder) : snapshot.status();
  }
  RETURN_IF_ERROR(
      Prefixed("needs a copy of " + (repository.empty() ? "the repository" : repository),
               entry->second.status()));
  return &*entry->second;
}

absl::StatusOr<const Origin*> Site::OriginOf(const Store& store,
                                             const steps::EventInfo& event_info) {
  const auto [entry, is_new] =
      origins_.try_emplace(absl::HashOf(store.folder, Fingerprint(event_info)));
  if (is_new)
    entry->second = Origin::Make(store, event_info,
                                 scratch_.Folder(absl::StrCat("git/origin", origins_.size())));
  RETURN_IF_ERROR(Prefixed("needs a git history, which cannot be made", entry->second.status()));
  return &*entry->second;
}

std::vector<std::string> Site::Path() const {
  std::vector<std::string> path = {At("bin")};
  Append(path, system_.path);
  path.push_back(At("missing"));
  return path;
}

steps::Variables Site::Environment() const {
  return {{"CI", "true"},
          {"GITHUB_ACTIONS", "true"},
          {"GITHUB_WORKSPACE", At("job/work/" + options_.folder_name)},
          {"RUNNER_OS", "Linux"},
          {"RUNNER_ARCH", "X64"},
          {"RUNNER_TEMP", At("job/work/_temp")},
          {"HOME", At("job/home")},
          {"TMPDIR", At("job/tmp")},
          {"PATH", absl::StrJoin(Path(), ":")},
          {"LANG", "C.UTF-8"},
          // Without these, programs would look outside the sandbox, as git does for a user name.
          {"EMAIL", "runner@example.invalid"},
          {"GIT_CONFIG_NOSYSTEM", "1"},
          {"GIT_ATTR_NOSYSTEM", "1"},
          {"PYTHONDONTWRITEBYTECODE", "1"}};
}

absl::StatusOr<ExitStatus> Site::RunStep(std::vector<std::string> arguments,
                                         const steps::Variables& environment,
                                         const std::string& folder, Observer& observer) const {
  arguments.insert(arguments.begin(), {"/usr/bin/env", "--"});
  return RunConfined({std::move(arguments), Assignments(environment), folder}, file_access_,
                     options_.step_timeout, observer);
}

absl::Status Site::RunOwn(std::string_view script, std::span<const std::string> arguments,
                          steps::Variables variables) const {
  constexpr absl::Duration kTimeout = absl::Minutes(5);
  variables.merge(Environment());
  variables["PATH"] += ":/usr/bin:/bin";
  Command command{{"/bin/sh", "-ec", std::string(script), "sh"}, Assignments(variables), "/"};
  Append(command.arguments, arguments);
  FileAccess file_access = file_access_;
  file_access.owned.push_back(At("kept"));
  Observer nobody;
  ASSIGN_OR_RETURN(const ExitStatus exit_status,
                   RunConfined(command, file_access, kTimeout, nobody));
  if (exit_status.trouble.empty()) return absl::OkStatus();
  return absl::UnavailableError(exit_status.printed.empty() ? exit_status.trouble
                                                            : EndOf(exit_status.printed));
}

absl::Status Site::CheckOut(const Store& store, const std::string& folder,
                            steps::Variables variables) {
  const std::string kept = At(
      absl::StrCat("kept/", BaseName(store.folder), variables["SPARSE"].empty() ? "" : "-sparse"));
  variables.insert({{"FOLDER", folder}, {"KEPT", kept}});
  to_keep_.insert(to_keep_.begin(), {folder, kept});
  absl::Status done = RunOwn(kCheckoutScript, {}, variables);
  // An earlier job may have removed permissions from the kept tree, so restore them and retry.
  if (!done.ok())
    done = RunOwn(absl::StrCat(R"(chmod -R u+rwx "$FOLDER";)", kCheckoutScript), {}, variables);
  return Prefixed("cannot be simulated", done);
}

absl::Status Site::Export(const Origin& origin, const std::string& folder) const {
  return Prefixed("needs a copy of its action",
                  RunOwn(kExportScript, {},
                         {{"ORIGIN", origin.folder}, {"COMMIT", origin.sha}, {"FOLDER", folder}}));
}

absl::Status Site::Tidy() {
  return RunOwn(kTidyScript, std::exchange(to_keep_, {}), {{"JOB", At("job")}});
}

}  // namespace muster::sandbox
