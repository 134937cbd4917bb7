#include "lib/workflow/library.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/spelling_fix.h"
#include "lib/base/status_macros.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/host/parallel.h"
#include "lib/host/snapshot.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/inputs.h"
#include "lib/workflow/links.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/read_workflow.h"
#include "lib/workflow/schema.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {
namespace {

// GitHub does not follow a symbolic link to a workflow.
absl::Status RefuseLinks(const FileTree& files, const std::string& path) {
  ASSIGN_OR_RETURN(const std::string resolved, files.Resolve(path));
  if (resolved == path) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "GitHub does not follow a symbolic link, and nor does Muster");
}

absl::StatusOr<std::string> ReadWorkflowFile(const FileTree& files, const std::string& path) {
  RETURN_IF_ERROR(RefuseLinks(files, path));
  return files.Read(path);
}

void WithholdText(Library::File& file) {
  const bool valid = !file.is_refused();
  file.problems = file.call_problems = {};
  if (valid) return;
  file.workflow = nullptr;
  file.document = nullptr;
  file.source = std::make_shared<SourceFile>(file.path, "");
  file.problems.Error(Location::WholeFile(*file.source),
                      "this is no valid workflow. It lies outside the repository, so it is not "
                      "quoted; to see why, name its repository with --remote");
}

std::vector<std::string> CheckPrefixesOf(const Library::File& file) {
  if (file.is_blank()) return {};
  const yaml::Node* jobs = file.document == nullptr ? nullptr : file.document->root().Find("jobs");
  if (jobs == nullptr || !jobs->is_mapping()) return {""};
  // A job that was recovered whole has its real names in the plans.
  const Workflow* workflow = file.usable();
  const bool has_plans = workflow != nullptr && workflow->damage <= Workflow::Damage::kSomeParts &&
                         std::ranges::none_of(workflow->jobs, &JobSpec::HasBrokenCondition);
  std::vector<std::string> prefixes;
  for (size_t i = 0; i < jobs->entries.size(); ++i) {
    if (!has_plans || workflow->jobs[i].has_errors || workflow->jobs[i].call)
      Append(prefixes, CheckNamePrefixes(jobs->entries[i]));
  }
  return prefixes;
}

void CheckArguments(const Call& call, const Trigger& declared, Diagnostics& problems) {
  const std::string callee = BaseName(call.path);
  const auto report = [&](const char* what, const Word& it, const std::vector<std::string>& known) {
    const std::string text = callee + what + Quote(it.name) + DidYouMean(it.name, known);
    problems.Add(
        Misspelt({Severity::kError, it.location, text}, it.name, ClosestSpelling(it.name, known)));
  };
  for (const Binding& passed : call.with) {
    const Input* input = FindFolded(declared.inputs, passed.name);
    Location blame;
    if (input == nullptr) {
      report(" has no input ", {passed.name, passed.location}, NamesOf(declared.inputs));
    } else if (passed.value.expression == nullptr) {
      const auto value = ConvertPassed(*input, passed.value.Skeleton(), blame);
      if (!value.ok()) problems.Error(passed.value.location, std::string(value.status().message()));
    }
  }
  for (const Argument& argument : call.arguments) {
    const Input& input = *argument.input;
    if (!input.required || argument.passed != nullptr) continue;
    problems.Error(call.location,
                   absl::StrCat(callee, " requires the input ", Quote(input.name),
                                input.fallback ? ", even though it has a default" : ""));
  }
  if (call.inherits_secrets) return;
  for (const Word& secret : call.secrets) {
    if (FindFolded(declared.secrets, secret.name) != nullptr) continue;
    report(" has no secret ", secret, NamesOf(declared.secrets));
  }
  for (const Input& secret : declared.secrets) {
    if (!secret.required || FindFolded(call.secrets, secret.name) != nullptr) continue;
    problems.Error(call.location,
                   absl::StrCat(callee, " requires the secret ", Quote(secret.name)));
  }
}

}  // namespace

class Library::Linker {
 public:
  // The files of a repository, and the prefix that their paths are shown with.
  struct Home {
    // A folder is the same at every ref.
    std::string Key(const std::string& path) const {
      return absl::StrCat(FoldCase(prefix), path, "@", ref);
    }
    std::shared_ptr<const FileTree> files;
    std::string prefix;
    std::string ref;
    bool quotable = true;
  };

  Linker(Library& library, const FileTree& own, Remotes& remotes, const Library* earlier,
         bool recover)
      : library_(library), own_(own), remotes_(remotes), recover_(recover) {
    if (earlier == nullptr) return;
    for (const File& file : earlier->files_) {
      if (file.workflow != nullptr) parsed_earlier_[file.own_digest] = &file;
    }
  }

  using Address = std::pair<Home, std::string>;

  // Parses files in parallel, and then the files that they call. Linking comes later.
  absl::Status ReadAhead(std::vector<Address> wave) {
    for (bool listed = true; !wave.empty(); listed = false) {
      std::vector<absl::StatusOr<std::string>> bytes(wave.size());
      ParallelFor(wave.size(), [&](size_t i) {
        bytes[i] = ReadWorkflowFile(*wave[i].first.files, wave[i].second);
      });
      for (const auto& read : bytes) {
        if (absl::IsDataLoss(read.status())) return read.status();
      }
      const std::vector<Loaded*> slots =
          Mapped(wave, [&](const Address& it) { return &loaded_[it.first.Key(it.second)]; });
      ParallelFor(Mapped(bytes, [](const auto& it) { return it.ok() ? it->size() : 0; }),
                  [&](size_t i) {
                    slots[i]->parsed = Parse(wave[i].first.prefix + wave[i].second, bytes[i]);
                    slots[i]->missing = !listed && absl::IsNotFound(bytes[i].status());
                    slots[i]->quotable = wave[i].first.quotable;
                  });
      std::vector<Address> next;
      for (size_t i = 0; i < wave.size(); ++i)
        RETURN_IF_ERROR(AddTargets(*slots[i], wave[i].first, next));
      wave = std::move(next);
    }
    return absl::OkStatus();
  }

  // What a call passes does not depend on the order of linking.
  void MatchArguments() {
    ParallelFor(targets_.size(), [&](size_t i) {
      Target& target = targets_[i];
      Call& call = *target.call;
      const Workflow* callee = target.callee->parsed.workflow.get();
      const Trigger* declared = callee == nullptr || callee->damage > Workflow::Damage::kSomeParts
                                    ? nullptr
                                    : callee->On(plan::kWorkflowCall);
      if (declared == nullptr) return;
      call.arguments = Mapped(declared->inputs, [&](const Input& input) {
        return ArgumentFor(input, FindFolded(call.with, input.name));
      });
      CheckArguments(call, *declared, target.argument_problems);
    });
  }

  const File* LinkRoot(const Home& home, const std::string& path) {
    return Load(loaded_.at(home.Key(path)), 0).file;
  }

 private:
  struct Loaded {
    File parsed;  // Until it moves to `file`.
    std::vector<size_t> targets;
    bool missing = false;
    bool quotable = true;
    File* file = nullptr;
    bool linking = false;
    int depth = 0;  // The depth of the calls below it.
    std::set<const File*> called;
  };

  // A call into a repository that is available.
  struct Target {
    Call* call = nullptr;
    Home home;
    Loaded* callee = nullptr;
    Diagnostics argument_problems;
  };

  File Parse(const std::string& path, const absl::StatusOr<std::string>& bytes) const {
    File file{.path = path, .recovers = recover_};
    if (!bytes.ok()) {
      file.source = std::make_shared<SourceFile>(path, "");
      file.problems.Error(Location::WholeFile(*file.source),
                          absl::StrCat("cannot read it: ", bytes.status().message()));
      return file;
    }
    file.digest = file.own_digest = absl::HashOf(path, *bytes);
    if (const auto same = parsed_earlier_.find(file.own_digest); same != parsed_earlier_.end()) {
      file.workflow = std::make_unique<Workflow>(*same->second->workflow);
      file.problems = same->second->problems;
    } else {
      file.workflow = ReadWorkflow(path, *bytes, file.problems);
    }
    if (file.workflow == nullptr) {
      file.source = file.problems.all().front().file;
      return file;
    }
    file.source = file.workflow->source;
    file.document = file.workflow->document;
    if (file.is_refused() && (!recover_ || file.workflow->jobs.empty())) file.workflow = nullptr;
    return file;
  }

  static void SetHome(File& file, const Home& home) {
    file.workflow->home = {home.quotable ? home.files : nullptr,
                           home.prefix.substr(0, home.prefix.size() - 1), home.ref};
    // Its actions may differ between two sides where its own text does not.
    for (const JobSpec& job : file.workflow->jobs) {
      if (std::ranges::any_of(job.steps, IsSelfReference, &Step::uses))
        file.digest = absl::HashOf(file.digest, home.files.get());
    }
  }

  absl::Status AddTargets(Loaded& caller, const Home& own, std::vector<Address>& unread) {
    Workflow* workflow = caller.parsed.workflow.get();
    if (workflow == nullptr) return absl::OkStatus();
    workflow->remote = !own.prefix.empty();
    if (workflow->remote) SetHome(caller.parsed, own);
    for (JobSpec& job : workflow->jobs) {
      if (!job.call || job.call->unreadable) continue;
      // A copy still points into the library that it came from.
      job.call->callee = nullptr;
      job.call->arguments.clear();
      Home home = own;
      if (!job.call->repository.empty()) {
        ASSIGN_OR_RETURN(const Remotes::Found found,
                         remotes_.Find(job.call->repository, job.call->ref));
        job.call->read_at_its_ref = found.at_ref;
        if (found.files == nullptr) continue;
        home = {found.files, job.call->repository + "/", found.at_ref ? job.call->ref : "",
                found.quotable};
        if (found.files.get() == &own_) home = {found.files};
      }
      const auto [callee, is_new] = loaded_.try_emplace(home.Key(job.call->path));
      if (is_new) unread.emplace_back(home, job.call->path);
      caller.targets.push_back(targets_.size());
      targets_.push_back({&*job.call, std::move(home), &callee->second});
    }
    return absl::OkStatus();
  }

  const Loaded& Load(Loaded& loaded, int level) {
    if (loaded.file != nullptr) return loaded;
    loaded.file = &library_.files_.emplace_back(std::move(loaded.parsed));
    loaded.linking = true;
    for (const size_t target : loaded.targets) Link(targets_[target], loaded, level);
    loaded.linking = false;
    if (!loaded.quotable) WithholdText(*loaded.file);
    return loaded;
  }

  void Link(const Target& target, Loaded& caller, int level) {
    Diagnostics& problems = caller.file->call_problems;
    Call& call = *target.call;
    const Home& home = target.home;
    if (target.callee->missing) {
      std::vector<std::string> others;
      if (home.quotable) others = Mapped(ListWorkflows(*home.files).value_or(others), BaseName);
      const std::string name = BaseName(call.path);
      // A local copy of another repository may be partial, or at another commit.
      const bool is_sure = call.read_at_its_ref;
      const std::string text = absl::StrCat(is_sure ? "there is no " : "the local copy has no ",
                                            home.prefix, call.path, DidYouMean(name, others));
      problems.Add(Misspelt({is_sure ? Severity::kError : Severity::kWarning, call.location, text},
                            name, is_sure ? ClosestSpelling(name, others) : ""));
      return;
    }
    constexpr int kMaxRecursion = 200;
    if (level > kMaxRecursion) {
      problems.Error(call.location, TooDeep());
      return;
    }
    const Loaded& callee = Load(*target.callee, level + 1);
    caller.file->digest = absl::HashOf(caller.file->digest, callee.file->digest,
                                       call.location.begin, call.read_at_its_ref);
    if (const std::string refusal = Refusal(callee, caller); !refusal.empty()) {
      problems.Error(call.location, refusal);
      return;
    }
    if (callee.file->is_refused()) problems.Error(call.location, HasErrors(callee.file->path));
    problems.AddAll(target.argument_problems);
    if (!target.argument_problems.has_errors()) call.callee = callee.file->workflow.get();
  }

  static std::string HasErrors(const std::string& path) {
    return absl::StrCat("the called workflow ", path, " has errors");
  }

  static std::string TooDeep() {
    return absl::StrCat("calls nest more than ", kMaxCallDepth, " deep from here");
  }

  // Returns why the call cannot be followed, or "". Counts the call toward GitHub's limits.
  static std::string Refusal(const Loaded& callee, Loaded& caller) {
    const std::string& path = callee.file->path;
    if (callee.linking) return absl::StrCat("calling ", path, " from here makes a cycle");
    if (callee.file->usable() == nullptr ||
        callee.file->workflow->damage > Workflow::Damage::kSomeParts)
      return HasErrors(path);
    if (callee.file->workflow->On(plan::kWorkflowCall) == nullptr)
      return absl::StrCat(path, " cannot be called, since its `on` lacks workflow_call");
    if (callee.depth >= kMaxCallDepth) return TooDeep();
    caller.depth = std::max(caller.depth, callee.depth + 1);
    const bool was_within_limit = caller.called.size() <= kMaxCalledFiles;
    caller.called.insert(callee.file);
    caller.called.insert(callee.called.begin(), callee.called.end());
    if (!was_within_limit || caller.called.size() <= kMaxCalledFiles) return "";
    return absl::StrCat("a workflow can call at most ", kMaxCalledFiles, " different files");
  }

  Library& library_;
  const FileTree& own_;
  Remotes& remotes_;
  bool recover_;
  absl::flat_hash_map<size_t, const File*> parsed_earlier_;
  std::map<std::string, Loaded> loaded_;
  std::vector<Target> targets_;
};

absl::StatusOr<std::vector<std::string>> ListWorkflows(const FileTree& files) {
  const std::string folder(kWorkflowFolder);
  const absl::Status direct = RefuseLinks(files, folder);
  const auto entries = direct.ok() ? files.List(folder) : direct;
  RETURN_IF_ERROR(Prefixed("cannot list " + folder, entries.status()));
  std::vector<std::string> paths;
  for (const auto& [name, kind, executable] : *entries) {
    if (kind != FileTree::Kind::kFolder && IsWorkflowFile(name))
      paths.push_back(JoinPath(folder, name));
  }
  return paths;
}

absl::StatusOr<Library> Library::Load(const std::shared_ptr<const FileTree>& files,
                                      Remotes& remotes,
                                      absl::FunctionRef<bool(const std::string&)> wanted,
                                      const Library* earlier, bool recover) {
  ASSIGN_OR_RETURN(std::vector<std::string> paths, ListWorkflows(*files));
  std::erase_if(paths, [&](const std::string& path) { return !wanted(path); });
  Library library;
  Linker linker(library, *files, remotes, earlier, recover);
  RETURN_IF_ERROR(linker.ReadAhead(
      Mapped(paths, [&](const std::string& path) { return Linker::Address({files}, path); })));
  linker.MatchArguments();
  for (const std::string& path : paths) library.roots_.push_back(linker.LinkRoot({files}, path));
  const std::vector<const Workflow*> usable = library.Usable();
  for (File& file : library.files_) {
    if (file.usable() == nullptr || file.workflow->remote) continue;
    file.workflow->withheld_permissions = WithheldPermissions(*file.workflow);
    Trigger* trigger = FindByName(file.workflow->triggers, plan::kWorkflowRun);
    if (trigger == nullptr) continue;
    trigger->upstreams = FindUpstreams(*trigger, usable);
    for (const auto& [name, workflow] : trigger->upstreams)
      file.digest = absl::HashOf(file.digest, name, workflow);
  }
  return library;
}

bool Library::File::MayMention(std::string_view word) const {
  if (source->text().empty() || absl::StrContainsIgnoreCase(source->text(), word)) return true;
  // The text of a file that could not be decoded ends at the error.
  Diagnostics ignored;
  return document == nullptr && DecodeSource(path, source->bytes(), ignored) == nullptr;
}

std::vector<const Workflow*> Library::Usable() const {
  std::vector<const Workflow*> usable = Mapped(roots_, &File::usable);
  std::erase(usable, nullptr);
  return usable;
}

std::vector<plan::BrokenFile> Library::Broken() const {
  std::vector<plan::BrokenFile> broken;
  for (const File* file : roots_) {
    if (!file->is_refused()) continue;
    const Diagnostics& problems =
        file->problems.has_errors() ? file->problems : file->call_problems;
    broken.push_back({file->path,
                      *std::ranges::find(problems.all(), Severity::kError, &Diagnostic::severity),
                      file->digest, CheckPrefixesOf(*file)});
  }
  return broken;
}

Diagnostics Library::Problems() const {
  Diagnostics all;
  for (const File& file : files_) {
    all.AddAll(file.problems);
    all.AddAll(file.call_problems);
  }
  return all;
}

}  // namespace muster::workflow
