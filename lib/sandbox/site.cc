#include "lib/sandbox/site.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "absl/time/time.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/sandbox/confine.h"
#include "lib/sandbox/file_access.h"
#include "lib/sandbox/guard.h"
#include "lib/sandbox/runner_files.h"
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

}  // namespace

absl::StatusOr<std::unique_ptr<Site>> Site::Make(const std::string& repository,
                                                 steps::MachineOptions options) {
  ASSIGN_OR_RETURN(Scratch scratch, Scratch::Make());
  std::unique_ptr<Site> site(new Site(std::move(options), std::move(scratch)));
  RETURN_IF_ERROR(site->SetUp(repository));
  RETURN_IF_ERROR(site->RunOwn(":", {}));
  return site;
}

absl::Status Site::SetUp(const std::string& repository) {
  std::vector<std::string> private_folders = {repository, scratch_.root()};
  for (const auto& [name, folder] : options_.remotes) private_folders.push_back(folder);
  system_ = FindSystemFiles(options_.user_path, private_folders);
  for (FileAccess* access : {&step_access_, &own_access_}) {
    *access = {system_.readable, {scratch_.Folder("files"), "/dev/null"}, {scratch_.Folder("job")}};
    for (const char* name : {"bin", "missing", "facts", "git"})
      access->readable.push_back(scratch_.Folder(name));
    if (access == &own_access_) access->owned.push_back(scratch_.Folder("kept"));
    RETURN_IF_ERROR(access->Seal());
  }
  steps::Variables scripts = {{"gh", std::string(kGhScript)}};
  if (const auto date = FindProgram(system_.path, "date"))
    scripts["date"] = absl::Substitute(kDateScript, *date);
  for (const auto& [name, script] : scripts) {
    Rewrite(At("bin/" + name), script);
    chmod(At("bin/" + name).c_str(), S_IRWXU);
  }
  for (const auto& [name, program] : system_.substitutes) {
    if (!scripts.contains(name) && symlink(program.c_str(), At("bin/" + name).c_str()) != 0)
      return absl::ErrnoToStatus(errno, "cannot write to " + At("bin"));
  }
  return absl::OkStatus();
}

bool Site::Hides(const std::string& folder) const {
  const std::string real = RealPath(folder);
  return std::ranges::none_of(system_.readable, [&](const std::string& it) {
    return PathWithin(it, real) || PathWithin(real, it);
  });
}

steps::Variables Site::Environment() const {
  return {{"CI", "true"},
          {"GITHUB_ACTIONS", "true"},
          {"HOME", At("job/home")},
          {"TMPDIR", At("job/tmp")},
          {"PATH", absl::StrCat(
                       At("bin"), ":",
                       JoinMapped(system_.path, "", [](const std::string& it) { return it + ":"; }),
                       At("missing"))},
          {"LANG", "C.UTF-8"},
          // Without these, programs would look outside the sandbox, as git does for a user name.
          {"EMAIL", "runner@example.invalid"},
          {"GIT_CONFIG_NOSYSTEM", "1"},
          {"GIT_ATTR_NOSYSTEM", "1"},
          {"PYTHONDONTWRITEBYTECODE", "1"}};
}

absl::StatusOr<ExitStatus> Site::RunStep(std::vector<std::string> arguments,
                                         const steps::Variables& environment,
                                         const std::string& folder, Watch watch,
                                         Observer& observer) const {
  arguments.insert(arguments.begin(), {"/usr/bin/env", "--"});
  return RunConfined({std::move(arguments), Assignments(environment), folder, watch}, step_access_,
                     options_.step_timeout, observer);
}

absl::Status Site::RunOwn(std::string_view script, steps::Variables variables) const {
  constexpr absl::Duration kTimeout = absl::Minutes(5);
  // A step may have left settings for git in its own home folder.
  variables["HOME"] = At("missing");
  variables.merge(Environment());
  variables["PATH"] += ":/usr/bin:/bin";
  Observer nobody;
  ASSIGN_OR_RETURN(
      const ExitStatus exit_status,
      RunConfined(
          {{"/bin/sh", "-ec", std::string(script)}, Assignments(variables), "/", Watch::kNothing},
          own_access_, kTimeout, nobody));
  if (exit_status.trouble.empty()) return absl::OkStatus();
  return absl::UnavailableError(exit_status.printed.empty() ? exit_status.trouble
                                                            : EndOf(exit_status.printed));
}

}  // namespace muster::sandbox
