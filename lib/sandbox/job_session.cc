#include "lib/sandbox/job_session.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/status_macros.h"
#include "lib/base/wording.h"
#include "lib/host/file_io.h"
#include "lib/host/snapshot.h"
#include "lib/plan/scenario.h"
#include "lib/sandbox/checkouts.h"
#include "lib/sandbox/confine.h"
#include "lib/sandbox/origin.h"
#include "lib/sandbox/runner_files.h"
#include "lib/sandbox/site.h"
#include "lib/sandbox/spawn.h"
#include "lib/sandbox/step_observer.h"
#include "lib/sandbox/store.h"
#include "lib/steps/machine.h"
#include "re2/re2.h"

namespace muster::sandbox {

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

size_t HashOfConsulted(const steps::Variables& facts, const Consulted& consulted) {
  size_t hash = 0;
  for (const auto& fact : facts) {
    const auto names_it = [&](const std::string& it) {
      return fact.first.starts_with(it) || it.starts_with(fact.first);
    };
    if (std::ranges::any_of(consulted.facts, names_it)) hash = absl::HashOf(hash, fact);
  }
  return hash;
}

size_t HashOfChanges(const steps::EventInfo& event_info) {
  return HasBase(event_info) ? absl::HashOf(event_info.changes->kinds()) : 0;
}

}  // namespace

absl::StatusOr<std::unique_ptr<steps::Session>> JobSession::Start(SharedState& shared,
                                                                  const Snapshot& snapshot,
                                                                  const History* history,
                                                                  steps::EventInfo event_info) {
  std::unique_ptr<JobSession> session(new JobSession(shared));
  ASSIGN_OR_RETURN(session->own_, session->Open(snapshot, history, std::move(event_info)));
  const auto& [tree, origin, event] = session->own_;
  std::string name = BaseName(event.repository);
  if (name.find_first_not_of('.') == std::string::npos)
    name = event.second_time ? "project" : "repository";
  const Site& site = *shared.site;
  session->setting_ = {site.At(""),
                       site.At(absl::StrCat("job/work/", name, "/", name)),
                       site.At("job/work/_temp"),
                       site.At("job/tmp"),
                       origin->sha,
                       HasBase(event) ? origin->base : "",
                       HasBase(event) ? origin->head : ""};
  session->files_.history_is_real = history != nullptr;
  session->inputs_hash_ = absl::HashOf(name, event.second_time);
  session->commits_hash_ =
      absl::HashOf(origin->folder, event.event, event.repository, event.ref, event.base_branch,
                   event.head_branch, event.number, event.changes != nullptr);
  session->deferred_.emplace_back([self = session.get()] { return self->PrepareWorkspace(); });
  return session;
}

absl::StatusOr<JobSession::Source> JobSession::Open(const absl::StatusOr<Snapshot>& snapshot,
                                                    const History* history,
                                                    steps::EventInfo event_info) {
  const auto tree = snapshot.ok() ? shared_.store.Add(*snapshot) : snapshot.status();
  RETURN_IF_ERROR(
      Prefixed("needs a copy of " + (event_info.event.empty() && !event_info.repository.empty()
                                         ? event_info.repository
                                         : "the repository"),
               tree.status()));
  // All other events have the same commits.
  const std::string shape = plan::IsPullRequest(event_info.event) || event_info.event.empty()
                                ? event_info.event
                                : "other";
  const auto [entry, is_new] = shared_.origins.try_emplace(
      absl::HashOf((*tree)->id, history, shape, HashOfChanges(event_info), event_info.second_time));
  if (is_new)
    entry->second = Origin::Make(shared_.store, **tree, history, event_info,
                                 site_.options().changed_since.has_value(),
                                 site_.At(absl::StrCat("git/origin", shared_.origins.size())));
  RETURN_IF_ERROR(Prefixed("needs a git history, which cannot be made", entry->second.status()));
  return Source{*tree, &*entry->second, std::move(event_info)};
}

absl::StatusOr<JobSession::Source> JobSession::SourceOf(const std::string& repository,
                                                        const std::string& ref, bool for_action) {
  if (repository.empty()) return own_;
  return Open(shared_.OpenRemote(repository, ref, for_action), nullptr,
              {.repository = repository, .second_time = own_.event_info.second_time});
}

absl::Status JobSession::PrepareWorkspace() {
  const steps::EventInfo& event = own_.event_info;
  RETURN_IF_ERROR(Prefixed("cannot get an empty workspace", shared_.checkouts.Tidy()));
  std::error_code ignored;
  for (const std::string& folder :
       {setting_.workspace, setting_.temp, setting_.system_temp, site_.At("job/home")})
    std::filesystem::create_directories(folder, ignored);
  const bool lists_files = !event.number.empty() && !event.changes->may_hide_renames();
  Rewrite(site_.At("facts/now"), event.second_time ? "397 days 3661 seconds\n" : "now\n");
  Rewrite(site_.At("facts/pull"),
          absl::StrCat(lists_files ? event.number : "none", " ", event.repository, "\n"));
  Rewrite(site_.At("facts/files.json"), lists_files ? PullRequestFiles(*own_.tree, event) : "");
  return absl::OkStatus();
}

absl::StatusOr<const FileTree*> JobSession::CheckOut(const steps::Checkout& checkout) {
  const std::string folder(
      absl::StripSuffix(ResolveBeside(setting_.workspace + "/", checkout.folder), "/"));
  if (!PathWithin(setting_.workspace, folder))
    return absl::InvalidArgumentError("checks out outside the workspace");
  ASSIGN_OR_RETURN(const Source source,
                   SourceOf(checkout.repository, checkout.ref, /*for_action=*/false));
  const std::string& commit = source.origin->CommitOf(checkout);
  const bool is_base = commit == source.origin->base && commit != source.origin->head;
  const Checkouts::Order order{folder,
                               checkout.repository,
                               is_base ? commit : source.tree->id,
                               source.origin->folder,
                               checkout.sparse,
                               checkout.cone};
  files_.has_history |= checkout.depth != 1 || checkout.tags;
  files_.history_is_real &= checkout.repository.empty() && (checkout.depth == 0 || !checkout.tags);
  files_.lacks_files |= source.tree->lacks_files || is_base;
  for (const std::string& path :
       checkout.submodules ? source.tree->submodules : std::vector<std::string>())
    files_.submodules.push_back(JoinPath(folder, path));
  // The files are compared later, and only those that a step reads.
  const bool replaces = !trees_.insert_or_assign(folder, order.content).second;
  inputs_hash_ = absl::HashOf(inputs_hash_, folder, checkout.sparse, checkout.cone,
                              files_.submodules, files_.lacks_files, replaces);
  commits_hash_ =
      absl::HashOf(commits_hash_, commit, checkout.on_head_branch, checkout.depth, checkout.tags);
  deferred_.emplace_back([this, source, checkout, order] {
    return Prefixed("cannot be simulated", Place(source, checkout, order));
  });
  return source.tree->files.get();
}

absl::Status JobSession::Place(const Source& source, const steps::Checkout& checkout,
                               const Checkouts::Order& order) {
  const std::string& commit = source.origin->CommitOf(checkout);
  ASSIGN_OR_RETURN(const std::string objects,
                   checkout.depth == 1 ? source.origin->Tip(commit) : order.origin);
  steps::Variables git_files = source.origin->Clone(source.event_info, checkout);
  git_files["objects/info/alternates"] =
      absl::StrCat(objects, "/objects\n", shared_.store.folder(), "/objects\n");
  RETURN_IF_ERROR(shared_.checkouts.Place(order, git_files));
  if (checkout.depth <= 1) return absl::OkStatus();
  return site_.RunOwn(
      R"(git -C "$FOLDER" fetch -q --no-tags --depth="$DEPTH" origin "$COMMIT")",
      {{"FOLDER", order.folder}, {"DEPTH", absl::StrCat(checkout.depth)}, {"COMMIT", commit}});
}

absl::StatusOr<std::string> JobSession::Download(const std::string& repository,
                                                 const std::string& ref) {
  ASSIGN_OR_RETURN(const Source source, SourceOf(repository, ref, /*for_action=*/true));
  const Checkouts::Order order{
      site_.At(absl::StrCat("job/work/_actions/", absl::Hex(absl::HashOf(repository, ref)))),
      repository, source.tree->id, source.origin->folder};
  if (!trees_.try_emplace(order.folder, order.content).second) return order.folder;
  files_.lacks_files |= source.tree->lacks_files;
  inputs_hash_ = absl::HashOf(inputs_hash_, order.folder, files_.lacks_files);
  deferred_.emplace_back([this, order] {
    return Prefixed("needs a copy of its action", shared_.checkouts.Place(order, {}));
  });
  return order.folder;
}

bool JobSession::Holds(const CachedStep& cached, const steps::Variables& facts) const {
  const Consulted& consulted = cached.consulted;
  return cached.facts_hash == HashOfConsulted(facts, consulted) &&
         std::ranges::equal(trees_, cached.trees, [&](const auto& tree, const auto& then) {
           return !shared_.store.Differ(
               tree.second, then.second, [&](const std::string& name, bool comes_or_goes) {
                 const std::string path = JoinPath(tree.first, name);
                 return consulted.may_lack_paths || consulted.paths.contains(path) ||
                        (comes_or_goes &&
                         consulted.listed.contains(path.substr(0, path.rfind('/'))));
               });
         });
}

steps::StepResult JobSession::Run(const steps::Launch& launch) {
  // Most steps consult few of these, and so give the same result in many scenarios.
  steps::Variables facts = {
      {kPayload, absl::StrCat(absl::HashOf(launch.payload, launch.unknown_keys))},
      {kGit, absl::StrCat(commits_hash_)}};
  steps::Variables own = launch.variables;
  for (const std::string& name : launch.unknown_variables) own[name] = std::string(1, '\0');
  for (auto it = own.lower_bound("GITHUB_"); it != own.end() && it->first.starts_with("GITHUB_");)
    facts.insert(own.extract(it++));
  const size_t key = absl::HashOf(inputs_hash_, launch.shell, launch.script, launch.folder, own,
                                  launch.path, launch.on_usual_runner);

  std::vector<CachedStep>& results = shared_.results[key];
  const size_t position =
      std::ranges::find_if(results, [&](const CachedStep& it) { return Holds(it, facts); }) -
      results.begin();
  if (position == results.size()) {
    const absl::Status ready = RunDeferred();
    const absl::StatusOr<CachedStep> done = ready.ok() ? Perform(launch) : ready;
    if (!done.ok()) return {.unreliable_run = {{std::string(done.status().message())}}};
    results.emplace_back(*done).facts_hash = HashOfConsulted(facts, done->consulted);
  } else if (results[position].consulted.wrote && !results[position].step_result.unreliable_run) {
    deferred_.emplace_back([this, launch]() -> absl::Status {
      ASSIGN_OR_RETURN(const CachedStep again, Perform(launch));
      return AsStatus(again.step_result);
    });
  }
  const CachedStep& cached = results[position];
  if (cached.consulted.wrote) inputs_hash_ = absl::HashOf(key, position);
  asked_git_ |= cached.consulted.facts.contains(kGit);
  return cached.step_result;
}

absl::Status JobSession::RunDeferred() {
  for (; !deferred_.empty(); deferred_.erase(deferred_.begin()))
    RETURN_IF_ERROR(deferred_.front()());
  return absl::OkStatus();
}

steps::Variables JobSession::EnvironmentOf(const steps::Launch& launch) const {
  steps::Variables environment = launch.variables;
  const bool second_time = own_.event_info.second_time;
  for (auto& [name, value] : environment) value = WithOwnTemp(std::move(value), setting_.root);
  // A step that reads an unknown variable without naming it then gives a different result.
  if (second_time) {
    for (const std::string& name : launch.unknown_variables) environment.try_emplace(name, "true");
  }
  environment.try_emplace("TZ", second_time ? "UTC-24" : "UTC");
  environment.try_emplace("PYTHONHASHSEED", second_time ? "2" : "1");
  environment.merge(site_.Environment());
  for (const std::string& folder : launch.path) environment["PATH"].insert(0, folder + ":");
  for (const std::string name : kRunnerFiles)
    environment["GITHUB_" + name] = site_.At("files/" + name);
  environment["GITHUB_EVENT_PATH"] = site_.At("facts/event.json");
  return environment;
}

absl::StatusOr<CachedStep> JobSession::Perform(const steps::Launch& launch) {
  const steps::Variables environment = EnvironmentOf(launch);
  StepObserver observer({site_, shared_.checkouts, shared_.machine_files, own_.event_info, files_},
                        launch, environment);
  ExitStatus exit_status{observer.InScript(launch.script)};
  if (exit_status.trouble.empty()) {
    ASSIGN_OR_RETURN(exit_status, Execute(launch, environment, observer));
  }
  CachedStep outcome{.consulted = std::move(observer.consulted), .trees = trees_};
  const absl::Status collected = exit_status.trouble.empty()
                                     ? Collect(exit_status.printed, outcome.step_result)
                                     : absl::AbortedError(exit_status.trouble);
  if (collected.ok()) return outcome;
  const auto without_site = [&](std::string_view text) {
    return absl::StrReplaceAll(text, {{setting_.workspace, "."}, {setting_.root, ""}});
  };
  outcome.step_result = {.unreliable_run = {{without_site(collected.message()),
                                             EndOf(without_site(exit_status.printed))}},
                         .lacked_variable = observer.lacked_variable};
  return outcome;
}

absl::StatusOr<ExitStatus> JobSession::Execute(const steps::Launch& launch,
                                               const steps::Variables& environment,
                                               StepObserver& observer) const {
  if (site_.options().progress) site_.options().progress(launch.label);

  // A step cannot replace these files, so it cannot redirect these writes with a symbolic link.
  const std::string script = site_.At("facts/script");
  Rewrite(script, WithOwnTemp(launch.script, setting_.root));
  Rewrite(site_.At("facts/event.json"), launch.payload);
  for (const std::string name : kRunnerFiles) Rewrite(site_.At("files/" + name), "");
  std::vector<std::string> arguments = absl::StrSplit(launch.shell, ' ', absl::SkipEmpty());
  for (std::string& word : arguments) absl::StrReplaceAll({{"{0}", script}}, &word);

  // Only the other side of a diff needs every path, and git looks up all the files of a tree.
  observer.consulted.may_lack_paths =
      !shared_.has_two_sides || absl::StrContains(launch.script, "git ");
  return site_.RunStep(
      std::move(arguments), environment, ResolveBeside(setting_.workspace + "/", launch.folder),
      observer.consulted.may_lack_paths ? Watch::kFiles : Watch::kLookups, observer);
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
