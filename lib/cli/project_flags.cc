#include "lib/cli/project_flags.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "lib/api/project_inputs.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/cli/command.h"
#include "lib/cli/flags.h"
#include "lib/evaluate/contexts.h"
#include "lib/expr/json.h"
#include "lib/expr/value.h"
#include "lib/host/file_io.h"
#include "lib/host/process.h"
#include "lib/plan/scenario.h"
#include "lib/planner/project.h"
#include "lib/planner/remotes.h"
#include "lib/steps/machine.h"

namespace muster::cli {
namespace {

// A clone made by actions/checkout does not record the default branch, but the event payload does.
std::optional<std::string> DefaultBranchOfThisRun() {
  const std::optional<std::string> path = Environment("GITHUB_EVENT_PATH");
  const std::shared_ptr<const SourceFile> file =
      path ? ReadSource(*path).value_or(nullptr) : nullptr;
  const expr::Value event =
      expr::ParseJson(file != nullptr ? file->text() : "").value_or(expr::Value());
  const expr::Value branch = evaluate::ValueAt(event, "repository.default_branch");
  return branch.is_string() ? std::optional(branch.string()) : std::nullopt;
}

absl::StatusOr<planner::Fetcher> FetcherFromEnvironment() {
  std::optional<std::string> cache = Environment("MUSTER_CACHE");
  if (const auto shared = Environment("XDG_CACHE_HOME"); shared && !cache)
    cache = *shared + "/muster";
  if (const auto home = Environment("HOME"); home && !cache) cache = *home + "/.cache/muster";
  if (!cache)
    return absl::FailedPreconditionError("--fetch-remotes needs a cache; set HOME or MUSTER_CACHE");
  return planner::Fetcher(*cache + "/remotes",
                          Environment("GITHUB_SERVER_URL").value_or("https://github.com"));
}

}  // namespace

void ProjectFlags::Declare(Flags& flags, bool with_revision) {
  input_.Declare(flags, with_revision);
  flags.List("--workflow", "FILE", options_.workflows, "Only this workflow, by base name or path");
  flags.Text("--repository", "OWNER/NAME", options_.repository,
             "Default: from the catalog or the git remote");
  flags.Text("--default-branch", "BRANCH", options_.default_branch,
             "Default: from the catalog or git, else main");
  flags.List("--remote", "OWNER/NAME=DIR", remotes_,
             "Where that repository's workflows are; a URL needs --fetch-remotes");
  flags.Switch("--fetch-remotes", fetch_,
               "Fetch other called workflows with git, at the ref that each call names");
}

absl::StatusOr<planner::LoadOptions> ProjectFlags::Options() {
  planner::LoadOptions options = options_;
  if (options.repository)
    RETURN_IF_ERROR(Prefixed("--repository", plan::CheckRepositoryName(*options.repository)));
  if (!input_.repo) options.fallback_branch = DefaultBranchOfThisRun();
  if (fetch_ && !fetcher_) {
    ASSIGN_OR_RETURN(fetcher_, FetcherFromEnvironment());
  }
  if (fetcher_) options.fetcher = &*fetcher_;
  // A repository may have both a folder and a URL.
  std::map<std::pair<std::string, bool>, std::string> places;
  for (const std::string& flag : remotes_) {
    const std::pair<std::string, std::string> halves =
        absl::StrSplit(flag, absl::MaxSplits('=', 1));
    const auto& [name, place] = halves;
    if (!plan::CheckRepositoryName(name).ok() || place.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("--remote takes OWNER/NAME=DIR, not ", Quote(flag)));
    }
    const auto [first, is_new] = places.try_emplace({FoldCase(name), IsFolder(place)}, place);
    if (!is_new && RealPath(first->second) != RealPath(place)) {
      return absl::InvalidArgumentError(absl::StrCat("--remote takes one place for ", name,
                                                     ", but was given ", Quote(first->second),
                                                     " and ", Quote(place)));
    }
    if (IsFolder(place)) {
      options.remotes.push_back({name, {.folder = RealPath(place), .from_user = true}});
    } else if (absl::StrContains(place, ':')) {
      options.remotes.push_back({name, {.url = place, .from_user = true}});
    } else {
      return absl::NotFoundError(absl::StrCat("--remote: there is no folder ", Quote(place)));
    }
  }
  return options;
}

void StepFlags::Declare(Flags& flags) {
  constexpr int kSixHours = 6 * 60 * 60;
  flags.Heading("Steps");
  flags.Switch("--run-steps", run_steps, "Run the steps that decide jobs, confined in a sandbox");
  flags.Number("--step-timeout", "SECONDS", timeout_seconds, 1, kSixHours,
               "The time limit for each step; default: 30");
}

absl::StatusOr<api::StepOptions> StepFlags::Options(const planner::LoadOptions& project,
                                                    Console& console) const {
  if (timeout_seconds && !run_steps)
    return absl::InvalidArgumentError("--step-timeout needs --run-steps");
  if (!run_steps) return api::StepOptions();
  if (sandbox == nullptr)
    return absl::UnimplementedError(
        "--run-steps needs the sandbox, which this build does not include");
  steps::MachineOptions options{.user_path = Environment("PATH").value_or("/usr/bin:/bin")};
  for (const auto& [name, address] : project.remotes) {
    if (!address.folder.empty()) options.remotes.emplace_back(name, address.folder);
  }
  if (project.fetcher != nullptr) {
    options.fetch = [project, &console](const std::string& repository, const std::string& ref) {
      const auto* given = FindLast(project.remotes, [&](const auto& it) {
        return EqualsFolded(it.first, repository) && !it.second.url.empty();
      });
      Diagnostics warnings;
      auto files = project.fetcher->Fetch(
          given != nullptr ? given->second.url : JoinPath(project.fetcher->server(), repository),
          ref, warnings);
      console.Report(warnings);
      return files;
    };
  }
  if (timeout_seconds) options.step_timeout = absl::Seconds(*timeout_seconds);
  if (IsTerminal(kStderr))
    options.progress = [&console](std::string_view step) { console.ShowProgress(step); };
  return api::StepOptions{sandbox, std::move(options)};
}

void DeclareScenario(Flags& flags, api::ScenarioOptions& options) {
  flags.Heading("Scenario");
  flags.Text("-e,--event", "EVENT", options.event,
             "Default: every scenario that the triggers imply");
  flags.Text("--scenario", "NAME", options.named,
             "A scenario that the triggers imply or the catalog names");
  flags.Text("--type", "TYPE", options.type, "The activity type, such as labeled");
  flags.Text("--ref", "REF", options.ref,
             "A branch, or a full ref such as refs/tags/v1; default: the default branch");
  flags.Text("--base", "BRANCH", options.base,
             "A pull request's base; default: the default branch");
  flags.Text("--cron", "CRON", options.cron,
             "The schedule that fires; default: every scheduled workflow is triggered");
  flags.Switch("--fork", options.fork, "The pull request comes from a fork");
  flags.List("--label", "LABEL", options.labels, "A pull request's label");
  flags.List("--input", "NAME=VALUE", options.inputs, "An input of workflow_dispatch");
  flags.List("--changed", "PATH", options.changed,
             "A changed file, or several on separate lines; default: they are unknown");
  flags.Input("--changed-since", "REV", options.changed_since, "Take the changed files from git");
  flags.Number("--replay", "N", options.replay, 1, 100'000,
               "Take the last N commits as typical pull requests");
  DeclareSettings(flags, options);
  flags.Input("--matrix", "NAME", options.matrix, "Only this catalog matrix, and no workflows");
  flags.Text("--target-os", "OS", options.target_os, "Only the catalog's matrices for this system");
}

void DeclareSettings(Flags& flags, api::ScenarioOptions& options) {
  flags.Heading("Scenario");
  flags.List("--context", "PATH=VALUE", options.context, "A context value, such as vars.X");
  flags.List("--assume", "JOB.OUTPUT=VALUE", options.assumptions,
             "Assume a job's output; put WORKFLOW: in front to limit it to one workflow");
}

void DeclareRequired(Flags& flags, api::RequiredOptions& options) {
  flags.List("--required-check", "NAME", options.names, "A check that branch protection requires");
  flags.List("--required-checks-from", "FILE", options.exports,
             "GitHub's JSON for a ruleset or a branch's protection");
}

}  // namespace muster::cli
