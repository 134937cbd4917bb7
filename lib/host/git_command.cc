#include "lib/host/git_command.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/status_macros.h"
#include "lib/host/subprocess.h"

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
  // The bare names are what a hook inherits from the git that runs it, perhaps in another
  // repository.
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

}  // namespace muster
