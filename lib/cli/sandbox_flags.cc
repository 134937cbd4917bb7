#include "lib/cli/sandbox_flags.h"

#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "lib/base/escape.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/cli/console.h"
#include "lib/cli/flags.h"
#include "lib/cli/project_flags.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/host/snapshot.h"
#include "lib/planner/project.h"
#include "lib/sandbox/sandbox.h"
#include "lib/sandbox/site.h"

namespace muster::cli {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

}  // namespace

SandboxFlags::~SandboxFlags() { EndProgress(); }

void SandboxFlags::Declare(Flags& flags) {
  constexpr int kSixHours = 6 * 60 * 60;
  flags.Heading("Steps");
  flags.Switch("--run-steps", run_steps_, "Run the steps that decide jobs, confined");
  flags.Number("--step-timeout", "SECONDS", timeout_seconds_, 1, kSixHours,
               "For each of them; default: 30");
}

absl::Status SandboxFlags::Equip(planner::Project& project, const Snapshot& snapshot,
                                 const ProjectFlags& given, const Console& console) {
  if (timeout_seconds_ && !run_steps_)
    return absl::InvalidArgumentError("--step-timeout needs --run-steps");
  if (!run_steps_) return absl::OkStatus();
  sandbox::Options options{.user_path = Environment("PATH").value_or("/usr/bin:/bin"),
                           .remotes = given.RemoteFolders()};
  if (const std::string name = BaseName(project.repository.name.value_or(""));
      name.find_first_not_of('.') != std::string::npos)
    options.folder_name = name;
  if (timeout_seconds_) options.step_timeout = absl::Seconds(*timeout_seconds_);
  if (IsTerminal(kStderr)) {
    options.progress = [this](std::string_view step) {
      constexpr int kWidth = 64;
      WriteAll(kStderr, absl::StrCat(kClearLine, "[", ++started_, "] running ",
                                     Ellipsize(Printable(step), kWidth)))
          .IgnoreError();
    };
  }
  auto machine = sandbox::Sandbox::Make(snapshot, std::move(options));
  if (machine.ok()) {
    project.machine = machines_.emplace_back(*std::move(machine)).get();
  } else {
    console.Say(
        absl::StrCat("no step is run, as none could be confined: ", machine.status().message()));
    run_steps_ = false;
    timeout_seconds_.reset();
  }
  return absl::OkStatus();
}

void SandboxFlags::EndProgress() {
  if (started_.exchange(0) > 0) WriteAll(kStderr, kClearLine).IgnoreError();
}

}  // namespace muster::cli
