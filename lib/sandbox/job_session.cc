#include "lib/sandbox/job_session.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <fstream>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/host/file_io.h"
#include "lib/plan/scenario.h"
#include "lib/sandbox/confine.h"
#include "lib/sandbox/missing_resources.h"
#include "lib/sandbox/site.h"
#include "lib/sandbox/store.h"
#include "lib/steps/machine.h"
#include "lib/steps/script_output.h"
#include "re2/re2.h"

namespace muster::sandbox {

absl::StatusOr<steps::Variables> ParseRecords(std::string_view text) {
  constexpr size_t kMostBytes = 1 << 20;
  if (text.size() > kMostBytes) return absl::InvalidArgumentError("more than 1 MiB");
  if (ValidUtf8Length(text) < text.size() || absl::StrContains(text, '\0'))
    return absl::InvalidArgumentError("bytes that are not text");
  steps::Variables records;
  const std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (line->empty()) continue;
    const size_t equals = line->find('=');
    const size_t block = line->find("<<");
    if (equals == block || std::min(equals, block) == 0)
      return absl::InvalidArgumentError("the line " + Quote(*line));
    std::string& value = records[std::string(line->substr(0, std::min(equals, block)))];
    if (equals < block) {
      value = line->substr(equals + 1);
      continue;
    }
    const auto end = std::find(line + 1, lines.end(), line->substr(block + 2));
    if (end == lines.end())
      return absl::InvalidArgumentError("no closing delimiter for " + Quote(*line));
    value = absl::StrJoin(line + 1, end, "\n");
    line = end;
  }
  return records;
}

absl::StatusOr<steps::StepResult> ParsePrintedCommands(std::string_view printed) {
  steps::StepResult step_result;
  std::string token;  // Set while commands are stopped.
  for (const std::string_view line : absl::StrSplit(printed, absl::ByAnyChar("\r\n"))) {
    const std::optional<steps::WorkflowCommand> command = steps::ParseWorkflowCommand(line, token);
    if (!command) continue;
    if (!token.empty()) {
      if (absl::EqualsIgnoreCase(command->verb, token)) token.clear();
    } else if (command->verb == "stop-commands") {
      token = command->data;
    } else if (command->verb == "add-mask") {
      step_result.masks.push_back(command->data);
    } else if (command->verb == "set-output" && !command->name.empty()) {
      step_result.outputs[command->name] = command->data;
    } else if (HasWord("set-output set-env add-path", command->verb)) {
      return absl::InvalidArgumentError(Quote(line));
    }
  }
  return step_result;
}

std::string EndOf(std::string_view printed) {
  constexpr size_t kMostLines = 6;
  constexpr int kLongestLine = 200;
  const std::vector<std::string_view> lines = absl::StrSplit(printed, '\n', absl::SkipWhitespace());
  return JoinMapped(std::span(lines).last(std::min(lines.size(), kMostLines)), "\n",
                    [](std::string_view line) { return Ellipsize(Printable(line), kLongestLine); });
}

namespace {

constexpr std::array kRunnerFiles = {"OUTPUT", "ENV", "PATH", "STEP_SUMMARY", "STATE"};

absl::Status AsStatus(const steps::StepResult& step_result) {
  return step_result.unreliable_run
             ? absl::AbortedError("follows a step that " + step_result.unreliable_run->why)
             : absl::OkStatus();
}

// Redirects paths in /tmp to the job's own folder, since the step may not use the machine's.
std::string WithOwnTemp(std::string text, const std::string& root) {
  static const LazyRE2 kTemp = {R"((^|[\s"'=<>(])/tmp/)"};
  constexpr std::string_view kAside = "\x01";
  absl::StrReplaceAll({{root, kAside}}, &text);
  RE2::GlobalReplace(&text, *kTemp, absl::StrCat("\\1", kAside, "/job/tmp/"));
  return absl::StrReplaceAll(text, {{kAside, root}});
}

}  // namespace

absl::StatusOr<std::unique_ptr<steps::Session>> JobSession::Start(
    Site& site, StepCache& cache, steps::EventInfo event_info, std::unique_lock<std::mutex> lock) {
  ASSIGN_OR_RETURN(const Store* store, site.StoreOf("", ""));
  ASSIGN_OR_RETURN(const Origin* origin, site.OriginOf(*store, event_info));
  steps::Variables environment = site.Environment();
  steps::Setting setting{.root = site.At(""),
                         .workspace = environment["GITHUB_WORKSPACE"],
                         .temp = environment["RUNNER_TEMP"],
                         .system_temp = environment["TMPDIR"],
                         .sha = origin->sha,
                         .number = NumberOf(event_info)};
  if (ShowsChanges(event_info)) {
    setting.base_sha = origin->base;
    setting.head_sha = origin->head;
  }
  std::unique_ptr<JobSession> session(
      new JobSession(site, cache, std::move(event_info), std::move(lock)));
  session->setting_ = std::move(setting);

  session->inputs_hash_ = Fingerprint(session->event_info_);
  session->deferred_.emplace_back(
      [self = session.get(), store] { return self->PrepareWorkspace(*store); });
  return session;
}

steps::EventInfo JobSession::EventInfoIn(const std::string& repository) const {
  if (repository.empty()) return event_info_;
  return {.base_branch = "main", .second_time = event_info_.second_time};
}

absl::Status JobSession::PrepareWorkspace(const Store& store) {
  const std::string number = setting_.number.empty() ? "none" : setting_.number;
  RETURN_IF_ERROR(Prefixed("cannot get an empty workspace", site_.Tidy()));
  std::ofstream(site_.At("facts/pull")) << number << " " << event_info_.repository << "\n";
  std::ofstream(site_.At("facts/files.json")) << PullRequestFiles(store, event_info_);
  return absl::OkStatus();
}

absl::StatusOr<const FileTree*> JobSession::CheckOut(const steps::Checkout& checkout) {
  const std::string folder(
      absl::StripSuffix(ResolveBeside(setting_.workspace + "/", checkout.folder), "/"));
  if (!PathWithin(setting_.workspace, folder))
    return absl::InvalidArgumentError("checks out outside the workspace");
  const steps::EventInfo event_info = EventInfoIn(checkout.repository);
  ASSIGN_OR_RETURN(const Store* store, site_.StoreOf(checkout.repository, checkout.ref));
  ASSIGN_OR_RETURN(const Origin* origin, site_.OriginOf(*store, event_info));

  const std::string branch = checkout.on_head_branch ? plan::FullRef(event_info.head_branch) : "";
  const std::string ref = checkout.at_head ? branch : event_info.ref;
  has_history_ |= checkout.depth != 1;
  lacks_files_ |= store->lacks_files;
  const bool on_branch = ref.starts_with(plan::kBranchPrefix);
  const std::string& commit = checkout.at_head ? origin->head : origin->sha;
  const steps::Variables variables = {
      {"ORIGIN", origin->folder},
      // Only the origin has the files of the base.
      {"STORE", commit == origin->base ? origin->folder : store->folder},
      {"URL", "https://github.com/" +
                  (checkout.repository.empty() ? event_info.repository : checkout.repository)},
      {"COMMIT", commit},
      {"REF", absl::StrReplaceAll(ref, {{plan::kBranchPrefix, "refs/remotes/origin/"},
                                        {"refs/pull/", "refs/remotes/pull/"}})},
      {"BRANCH", on_branch ? ref.substr(plan::kBranchPrefix.size()) : ""},
      {"DEPTH", absl::StrCat(checkout.depth)},
      {"SPARSE", checkout.sparse},
      {"CONE", checkout.cone ? "--cone" : "--no-cone"}};
  for (const std::string& path :
       checkout.submodules ? store->submodules : std::vector<std::string>())
    submodules_.push_back(JoinPath(folder, path));
  inputs_hash_ = absl::HashOf(inputs_hash_, folder, variables, checkout.submodules);
  deferred_.emplace_back(
      [this, store, folder, variables] { return site_.CheckOut(*store, folder, variables); });
  return store->files.get();
}

absl::StatusOr<std::string> JobSession::Download(const std::string& repository,
                                                 const std::string& ref) {
  ASSIGN_OR_RETURN(const Store* store, site_.StoreOf(repository, ref));
  ASSIGN_OR_RETURN(const Origin* origin, site_.OriginOf(*store, EventInfoIn(repository)));
  std::string folder = site_.At("job/work/_actions/" + BaseName(store->folder));
  if (!downloaded_.insert(folder).second) return folder;
  lacks_files_ |= store->lacks_files;
  inputs_hash_ = absl::HashOf(inputs_hash_, folder);
  deferred_.emplace_back([this, origin, folder] { return site_.Export(*origin, folder); });
  return folder;
}

steps::StepResult JobSession::Run(const steps::Launch& launch) {
  const size_t key = absl::HashOf(inputs_hash_, launch.shell, launch.script, launch.folder,
                                  launch.variables, launch.unknown_variables, launch.path);
  const size_t in_full =
      absl::HashOf(key, launch.place_variables, launch.payload, launch.unknown_keys);
  const size_t known = cache_.contains(key) ? key : in_full;
  if (cache_.contains(known)) {
    inputs_hash_ = known;
    const steps::StepResult& step_result = cache_[known].step_result;
    if (step_result.unreliable_run) return step_result;
    deferred_.emplace_back([this, launch]() -> absl::Status {
      ASSIGN_OR_RETURN(const CachedStep again, Perform(launch));
      return AsStatus(again.step_result);
    });
    return step_result;
  }
  const absl::Status ready = RunDeferred();
  const absl::StatusOr<CachedStep> done = ready.ok() ? Perform(launch) : ready;
  const CachedStep outcome =
      done.value_or(CachedStep{{.unreliable_run = {{std::string(done.status().message())}}}});
  inputs_hash_ = outcome.read_payload_or_names ? in_full : key;
  cache_[inputs_hash_] = outcome;
  return outcome.step_result;
}

absl::Status JobSession::RunDeferred() {
  for (; !deferred_.empty(); deferred_.erase(deferred_.begin()))
    RETURN_IF_ERROR(deferred_.front()());
  return absl::OkStatus();
}

steps::Variables JobSession::EnvironmentOf(const steps::Launch& launch) const {
  steps::Variables environment = launch.variables;
  environment.insert(launch.place_variables.begin(), launch.place_variables.end());
  for (auto& [name, value] : environment) value = WithOwnTemp(std::move(value), setting_.root);
  // A step that reads an unknown variable without naming it then gives a different result.
  if (event_info_.second_time) {
    for (const std::string& name : launch.unknown_variables) environment.try_emplace(name, "true");
  }
  environment.try_emplace("TZ", event_info_.second_time ? "UTC-24" : "UTC");
  environment.try_emplace("PYTHONHASHSEED", event_info_.second_time ? "2" : "1");
  environment.merge(site_.Environment());
  for (const std::string& folder : launch.path) environment["PATH"].insert(0, folder + ":");
  for (const std::string name : kRunnerFiles)
    environment["GITHUB_" + name] = site_.At("files/" + name);
  environment["GITHUB_EVENT_PATH"] = site_.At("facts/event.json");
  return environment;
}

absl::StatusOr<CachedStep> JobSession::Perform(const steps::Launch& launch) {
  const steps::Variables environment = EnvironmentOf(launch);
  MissingResources missing(
      launch, event_info_,
      {site_.At("job/"), site_.At("missing"), site_.At("facts/event.json"),
       absl::StrSplit(environment.at("PATH"), ':'), submodules_, has_history_, lacks_files_});
  if (std::string lack = missing.InScript(launch.script); !lack.empty())
    return CachedStep{{.unreliable_run = {{std::move(lack)}}}};
  if (site_.options().progress) site_.options().progress(launch.label);

  // A step cannot replace these files, so it cannot redirect these writes with a symbolic link.
  const std::string script = site_.At("facts/script");
  std::ofstream(script) << WithOwnTemp(launch.script, setting_.root);
  std::ofstream(site_.At("facts/event.json")) << launch.payload;
  for (const std::string name : kRunnerFiles) std::ofstream(site_.At("files/" + name)).flush();
  std::vector<std::string> arguments = absl::StrSplit(launch.shell, ' ', absl::SkipEmpty());
  for (std::string& word : arguments) absl::StrReplaceAll({{"{0}", script}}, &word);

  ASSIGN_OR_RETURN(const ExitStatus exit_status,
                   site_.RunStep(std::move(arguments), environment,
                                 ResolveBeside(setting_.workspace + "/", launch.folder), missing));
  CachedStep outcome{.read_payload_or_names = missing.ReadPayloadOrNames()};
  const absl::Status collected = exit_status.trouble.empty()
                                     ? Collect(exit_status.printed, outcome.step_result)
                                     : absl::AbortedError(exit_status.trouble);
  if (!collected.ok()) {
    const auto without_site = [&](std::string_view text) {
      return absl::StrReplaceAll(text, {{setting_.workspace, "."}, {setting_.root, ""}});
    };
    outcome.step_result = {.unreliable_run = {{without_site(collected.message()),
                                               EndOf(without_site(exit_status.printed))}}};
  }
  has_history_ = missing.has_history();
  return outcome;
}

absl::Status JobSession::Collect(std::string_view printed, steps::StepResult& step_result) const {
  const auto records = [&](const std::string& name) -> absl::StatusOr<steps::Variables> {
    const absl::StatusOr<std::string> text = ReadFile(site_.At("files/" + name));
    const auto parsed = text.ok() ? ParseRecords(*text) : text.status();
    RETURN_IF_ERROR(Prefixed("writes an invalid $GITHUB_" + name, parsed.status()));
    return *parsed;
  };
  absl::StatusOr<steps::StepResult> from_commands = ParsePrintedCommands(printed);
  RETURN_IF_ERROR(Prefixed("prints a command that GitHub refuses", from_commands.status()));
  ASSIGN_OR_RETURN(step_result.outputs, records("OUTPUT"));
  step_result.outputs.merge(from_commands->outputs);
  step_result.masks = std::move(from_commands->masks);
  ASSIGN_OR_RETURN(step_result.env, records("ENV"));
  step_result.env.erase("NODE_OPTIONS");
  step_result.path =
      absl::StrSplit(ReadFile(site_.At("files/PATH")).value_or(""), '\n', absl::SkipEmpty());
  return absl::OkStatus();
}

}  // namespace muster::sandbox
