#include "lib/diff/definitions.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/file_tree.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/diff/keys.h"
#include "lib/diff/matcher.h"
#include "lib/diff/triggers.h"
#include "lib/expr/describe.h"
#include "lib/host/snapshot.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/library.h"
#include "lib/workflow/links.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::diff {
namespace {

using File = workflow::Library::File;
using workflow::JobSpec;
using workflow::Workflow;
using yaml::Node;

// A job as it is written. A file with errors has these too, if it is YAML.
struct WrittenJob {
  Owner owner() const { return {file->path, entry->name, entry->key->location}; }
  std::string Content(std::string_view key) const { return ContentOf(entry->value->Find(key)); }

  std::string Name() const { return Content("name").empty() ? entry->name : Content("name"); }

  // Returns what the job does, whatever it is called and wherever it runs.
  std::string Work() const { return Content("steps") + Content("uses") + Content("with"); }

  const File* file = nullptr;
  const Node::Entry* entry = nullptr;
  std::string path_after;  // That of its file after the change.
};

const Node* KeyOf(const File* file, std::string_view key) {
  return file->document == nullptr ? nullptr : file->document->root().Find(key);
}

std::vector<const File*> FilesOf(const workflow::Library& library) {
  std::vector<const File*> files;
  absl::flat_hash_set<std::string_view> paths;
  for (const File& file : library.files()) {
    // A remote workflow may be called at several refs.
    if (paths.insert(file.path).second) files.push_back(&file);
  }
  return files;
}

Matcher<const File*>::Result MatchFiles(const Version& before, const Version& after) {
  using Ties = Matcher<const File*>::Ties;
  Matcher<const File*> matcher(FilesOf(before.library), FilesOf(after.library));
  matcher.PairBy([](const File* it) { return it->path; });
  const auto own = [](auto key) {
    return [key](const File* it) { return it->path.starts_with(kWorkflowFolder) ? key(it) : ""; };
  };
  matcher.PairBy(own([](const File* it) { return ContentOf(KeyOf(it, "jobs")); }),
                 Ties::kLeftUnpaired);
  matcher.PairBy(own([](const File* it) { return ContentOf(KeyOf(it, "name")); }),
                 Ties::kLeftUnpaired);
  Matcher<const File*>::Result files = matcher.Finish();
  // A remote workflow comes and goes with its calls.
  const auto is_remote = [](const File* it) { return !it->path.starts_with(kWorkflowFolder); };
  std::erase_if(files.only_before, is_remote);
  std::erase_if(files.only_after, is_remote);
  return files;
}

void AddJobs(const File* file, const std::string& path_after, std::vector<WrittenJob>& jobs) {
  for (const Node::Entry& entry : workflow::EntriesOf(KeyOf(file, "jobs")))
    jobs.push_back({file, &entry, path_after});
}

Matcher<WrittenJob>::Result MatchJobs(std::vector<WrittenJob> before,
                                      std::vector<WrittenJob> after) {
  Matcher<WrittenJob> matcher(std::move(before), std::move(after));
  const auto pair_by = [&](absl::FunctionRef<std::string(const WrittenJob&)> key, bool same_file) {
    matcher.PairBy(
        [&](const WrittenJob& it) {
          const std::string text = key(it);
          return text.empty() || !same_file ? text : absl::StrCat(it.path_after, "\n", text);
        },
        Matcher<WrittenJob>::Ties::kLeftUnpaired);
  };
  const auto id = [](const WrittenJob& it) { return FoldCase(it.entry->name); };
  pair_by(id, /*same_file=*/true);
  pair_by(&WrittenJob::Name, /*same_file=*/true);
  pair_by([&](const WrittenJob& it) { return id(it) + it.Work(); }, /*same_file=*/false);
  pair_by(&WrittenJob::Work, /*same_file=*/true);
  pair_by([&](const WrittenJob& it) { return id(it) + it.Name(); }, /*same_file=*/false);
  return matcher.Finish();
}

void AddMove(Move move, Definitions& all) {
  if (move.before == move.after) return;
  if (move.before) all.move_positions[{*move.before, false}] = all.moves.size();
  if (move.after) all.move_positions[{*move.after, true}] = all.moves.size();
  all.moves.push_back(std::move(move));
}

Owner OwnerOf(const File* file) { return {file->path, "", Location::WholeFile(*file->source)}; }

std::vector<Owner> HeirsOf(const KeyEdit& edit, const File* file) {
  std::vector<WrittenJob> jobs;
  if (HasWord("defaults env permissions", edit.path[0])) AddJobs(file, file->path, jobs);
  std::erase_if(jobs, [&](const WrittenJob& job) {
    return job.entry->value->Find(edit.path[0] == "permissions" ? "permissions" : "uses") !=
           nullptr;
  });
  return Mapped(jobs, &WrittenJob::owner);
}

void CompareFiles(const File* before, const File* after, Definitions& all) {
  if (before->document == nullptr || after->document == nullptr) return;
  std::vector<EventEdit> events;
  if (before->workflow != nullptr && after->workflow != nullptr)
    events = CompareTriggers(*before->workflow, *after->workflow);
  for (KeyEdit& edit :
       CompareKeys({before->document.get(), &before->document->root()},
                   {after->document.get(), &after->document->root()}, OwnerOf(after))) {
    edit.heirs = HeirsOf(edit, after);
    edit.is_told =
        edit.path[0] == "on" && edit.path.size() > 1 &&
        Contains(events, edit.path[1], &EventEdit::event) &&
        (edit.path.size() == 2 || !HasWord("inputs outputs secrets workflows", edit.path[2]));
    all.keys.push_back(std::move(edit));
  }
  Append(all.events, events);
}

// Returns null if the repository's default or the caller's permissions apply.
const workflow::Permissions* PermissionsOf(const WrittenJob& job) {
  const Workflow& workflow = *job.file->workflow;
  const auto& own = FindByName(workflow.jobs, job.entry->name)->permissions;
  const auto& effective = own ? own : workflow.permissions;
  return effective ? &*effective : nullptr;
}

void ComparePermissions(const WrittenJob& before, const WrittenJob& after, Definitions& all) {
  if (before.file->workflow == nullptr || after.file->workflow == nullptr) return;
  const workflow::Permissions* was = PermissionsOf(before);
  const workflow::Permissions* is = PermissionsOf(after);
  if (was == nullptr || (is == nullptr && was->all == workflow::Permissions::Access::kWrite))
    return;
  WiderPermissions wider{after.owner()};
  if (is != nullptr) {
    wider.gained = workflow::PermissionsBeyond(*is, *was);
    wider.owner.location = is->location;
    if (wider.gained.empty()) return;
  }
  if (before.Content("permissions").empty() && after.Content("permissions").empty())
    wider.owner.job.clear();
  for (KeyEdit& edit : all.keys) {
    if (edit.owner != wider.owner || edit.path[0] != "permissions") continue;
    edit.is_told |=
        is == nullptr ||
        (edit.path.size() == 1 && !edit.before && is->scopes.size() == wider.gained.size()) ||
        Contains(wider.gained, absl::StrCat(edit.path.back(), ": ", edit.after.value_or("")));
  }
  if (!Contains(all.wider_permissions, wider.owner, &WiderPermissions::owner))
    all.wider_permissions.push_back(std::move(wider));
}

// A new job widens the permissions if it writes where the rest of its workflow may not.
void AddPermissionsOfNewJob(const WrittenJob& job, Definitions& all) {
  if (job.file->workflow == nullptr || !job.file->workflow->permissions) return;
  const workflow::Permissions& own = *PermissionsOf(job);
  WiderPermissions wider{job.owner(),
                         workflow::PermissionsBeyond(own, *job.file->workflow->permissions)};
  std::erase_if(wider.gained,
                [](const std::string& it) { return !absl::StrContains(it, "write"); });
  wider.owner.location = own.location;
  if (!wider.gained.empty()) all.wider_permissions.push_back(std::move(wider));
}

// Whether a list of needs differs only because those jobs were renamed.
bool OnlyFollowsRenames(const KeyEdit& edit, const std::string& old_file, const Definitions& all) {
  const std::vector<std::string> renamed = Mapped(edit.removed, [&](const std::string& id) {
    const Move* move = all.MoveOf({old_file, id}, /*after=*/false);
    return FoldCase(move != nullptr && move->after ? move->after->job : id);
  });
  return std::ranges::is_permutation(renamed, Mapped(edit.added, FoldCase));
}

void CompareJobs(const Matcher<WrittenJob>::Result& jobs, Definitions& all) {
  for (const WrittenJob& job : jobs.only_before) AddMove({.before = job.owner()}, all);
  for (const WrittenJob& job : jobs.only_after) {
    AddMove({.after = job.owner()}, all);
    AddPermissionsOfNewJob(job, all);
  }
  for (const auto& [was, is] : jobs.pairs) {
    if (was.path_after != is.path_after || was.entry->name != is.entry->name)
      AddMove({was.owner(), is.owner()}, all);
  }
  for (const auto& [was, is] : jobs.pairs) {
    for (KeyEdit& edit : CompareKeys({was.file->document.get(), was.entry->value},
                                     {is.file->document.get(), is.entry->value}, is.owner())) {
      edit.only_follows_renames =
          edit.path[0] == "needs" && OnlyFollowsRenames(edit, was.file->path, all);
      edit.is_told = edit.only_follows_renames;
      all.keys.push_back(std::move(edit));
    }
    ComparePermissions(was, is, all);
  }
}

// Finds the edited actions among those that a repository's steps use.
class ActionComparer {
 public:
  ActionComparer(const FileTree& before, const FileTree& after) : before_(before), after_(after) {}

  void AddStepsOfOtherRepository(std::span<const workflow::Step> steps, std::string_view own,
                                 const Owner& user) {
    for (const workflow::Step& step : steps) {
      const std::string action = step.uses.substr(0, step.uses.find('@')) + "/";
      if (absl::StartsWithIgnoreCase(action, absl::StrCat(own, "/")))
        Add(std::string(absl::StripSuffix(action.substr(own.size() + 1), "/")), user);
    }
  }

  void AddSteps(std::span<const workflow::Step> steps, const Owner& user) {
    for (const workflow::Step& step : steps) {
      if (const auto folder = workflow::LocalActionFolder(step.uses)) Add(*folder, user);
    }
  }

  std::vector<ActionEdit> Edits() const {
    std::vector<ActionEdit> edits;
    for (const auto& [folder, action] : actions_) {
      if (!action.edit.files.empty()) edits.push_back(action.edit);
    }
    return edits;
  }

 private:
  struct Action {
    ActionEdit edit;
    std::shared_ptr<const SourceFile> source;
    std::vector<workflow::Step> steps;
  };

  void Add(const std::string& folder, const Owner& user) {
    const auto [entry, is_new] = actions_.try_emplace(folder, Action{{folder}});
    Action& action = entry->second;
    if (is_new) Read(action);
    if (Contains(action.edit.users, user)) return;
    action.edit.users.push_back(user);
    AddSteps(action.steps, user);
  }

  void Read(Action& action) const {
    const std::string& folder = action.edit.folder;
    std::set<std::string> names = {"action.yaml", "action.yml"};
    // The other files of the repository's root need not belong to its action.
    for (const FileTree* files : {&before_, &after_}) {
      if (!folder.empty() && folder != ".") ListFiles(*files, folder, "", names);
    }
    for (const std::string& name : names) {
      const std::string path = JoinPath(folder, name);
      const absl::StatusOr<std::string> bytes = after_.Read(path);
      // git may check out LF as CRLF.
      const auto text = [](const auto& it) {
        return absl::StrReplaceAll(it.value_or(""), {{"\r\n", "\n"}});
      };
      if (text(bytes) != text(before_.Read(path))) action.edit.files.push_back(name);
      if (!bytes.ok() || (name != "action.yml" && name != "action.yaml")) continue;
      Diagnostics ignored;
      action.source = DecodeSource(path, *bytes, ignored);
      if (action.source == nullptr) continue;
      if (const auto read = workflow::ReadLocalAction(*action.source); read && read->steps)
        action.steps = *read->steps;
    }
  }

  static void ListFiles(const FileTree& files, const std::string& folder, const std::string& below,
                        std::set<std::string>& names) {
    for (const FileTree::Entry& entry :
         files.List(JoinPath(folder, below)).value_or(std::vector<FileTree::Entry>())) {
      const std::string name = JoinPath(below, entry.name);
      if (entry.kind != FileTree::Kind::kFolder) {
        if (!name.ends_with(".md")) names.insert(name);
      } else if (entry.name != "node_modules") {
        ListFiles(files, folder, name, names);
      }
    }
  }

  const FileTree& before_;
  const FileTree& after_;
  std::map<std::string, Action> actions_;
};

void AddStepInputs(const workflow::Library& library, Definitions& all) {
  for (const Workflow* workflow : library.Usable()) {
    for (const JobSpec& job : workflow->jobs) {
      for (const workflow::Step& step : job.steps) {
        for (const auto& [name, value, at] : step.with) {
          if (value.is_constant() && name.ends_with("version"))
            all.step_inputs.emplace(absl::AsciiStrToLower(name), expr::Display(value.constant));
        }
      }
    }
  }
}

std::vector<ActionEdit> CompareActions(const Version& before, const Version& after,
                                       const Definitions& all) {
  if (&before.files == &after.files) return {};
  ActionComparer comparer(before.files, after.files);
  for (const File& file : after.library.files()) {
    if (file.workflow == nullptr || file.workflow->remote) continue;
    for (const JobSpec& job : file.workflow->jobs) {
      const Owner owner{file.path, job.name, job.location};
      const Move* move = all.MoveOf(owner, /*after=*/true);
      if (move == nullptr || move->before) comparer.AddSteps(job.steps, owner);
    }
  }
  std::vector<ActionEdit> edits = comparer.Edits();
  // A new action shows in the steps that now use it.
  std::erase_if(edits, [&](const ActionEdit& it) {
    return before.files.List(it.folder).value_or(std::vector<FileTree::Entry>()).empty();
  });
  return edits;
}

}  // namespace

std::vector<ActionEdit> CompareActionsOf(std::string_view repository, const FileTree& before,
                                         const FileTree& after, const workflow::Library& user) {
  ActionComparer comparer(before, after);
  for (const Workflow* workflow : user.Usable()) {
    for (const JobSpec& job : workflow->jobs)
      comparer.AddStepsOfOtherRepository(job.steps, repository,
                                         {workflow->path, job.name, job.location});
  }
  return comparer.Edits();
}

const Move* Definitions::MoveOf(const Owner& owner, bool after) const {
  const auto found = move_positions.find({owner, after});
  return found == move_positions.end() ? nullptr : &moves[found->second];
}

Owner Definitions::Counterpart(const Owner& owner, bool after) const {
  if (const Move* move = MoveOf(owner, after))
    return (after ? move->before : move->after).value_or(owner);
  if (owner.job.empty()) return owner;
  return {Counterpart({owner.file}, after).file, owner.job};
}

Definitions CompareDefinitions(const Version& before, const Version& after) {
  Definitions all;
  const Matcher<const File*>::Result files = MatchFiles(before, after);
  std::vector<WrittenJob> old_jobs;
  std::vector<WrittenJob> jobs;
  for (const File* file : files.only_before) {
    AddMove({.before = OwnerOf(file)}, all);
    AddJobs(file, "", old_jobs);
  }
  for (const File* file : files.only_after) {
    AddMove({.after = OwnerOf(file)}, all);
    AddJobs(file, file->path, jobs);
    all.edited_workflows.insert(file->path);
  }
  for (const auto& [was, is] : files.pairs) {
    if (was->digest != is->digest) all.edited_workflows.insert(is->path);
    if (was->path == is->path && was->source->text() == is->source->text()) continue;
    AddMove({OwnerOf(was), OwnerOf(is)}, all);
    CompareFiles(was, is, all);
    if (was->document == nullptr || is->document == nullptr) continue;
    AddJobs(was, is->path, old_jobs);
    AddJobs(is, is->path, jobs);
  }
  CompareJobs(MatchJobs(std::move(old_jobs), std::move(jobs)), all);
  all.actions = CompareActions(before, after, all);
  if (!all.keys.empty() || !all.moves.empty()) AddStepInputs(after.library, all);
  return all;
}

}  // namespace muster::diff
