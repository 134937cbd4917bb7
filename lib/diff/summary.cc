#include "lib/diff/summary.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/diff/definitions.h"
#include "lib/diff/edits.h"
#include "lib/diff/groups.h"
#include "lib/diff/keys.h"
#include "lib/diff/matcher.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/told_keys.h"
#include "lib/diff/values.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"

namespace muster::diff {
namespace {

using Aspect = Edit::Aspect;
using plan::Job;

// A status follows from its condition, and a name from the values that it shows.
bool IsImplied(const Edit& edit, const Change& change) {
  const auto has = [&](Aspect aspect) { return Contains(change.edits, aspect, &Edit::aspect); };
  if (edit.aspect == Aspect::kStatus) return has(Aspect::kCondition);
  const auto is_shown = [&](const Edit& it) {
    return (it.aspect == Aspect::kRunner || it.aspect == Aspect::kTimeout) &&
           absl::StrContains(change.after->name, it.after.value_or(""));
  };
  return edit.aspect == Aspect::kName && (has(Aspect::kMatrix) || has(Aspect::kShards) ||
                                          std::ranges::any_of(change.edits, is_shown));
}

MatrixChange::State StateOfMatrix(const Job& job) {
  if (job.unexpanded) return MatrixChange::State::kUnknown;
  return job.Matrix().is_null() ? MatrixChange::State::kAbsent : MatrixChange::State::kKnown;
}

std::set<std::string> AxesOf(const Job& job) {
  std::set<std::string> axes;
  for (const plan::Level& level : job.levels) {
    for (const std::string& axis : level.axes) axes.insert(FoldCase(axis));
  }
  return axes;
}

class Summariser {
 public:
  Summariser(std::span<const ScenarioDiff> diffs, Definitions& definitions)
      : diffs_(diffs), definitions_(definitions), keys_(definitions) {
    AddMoves();
    AddTriggers();
  }

  std::vector<Group> Groups() && {
    for (const ScenarioDiff& diff : diffs_) AddScenario(diff);
    // Which values were swapped is known only once all scenarios are read.
    for (const auto& [change, diff] : changed_) AddChanged(change, *diff);
    AddSettings();
    AddOtherJobs();
    for (const auto& [key, group] : groups_) {
      if (group.is_uneven_swap()) keys_.UntellEntries(group.added);
    }
    return Mapped(groups_, [](const auto& it) { return it.second; });
  }

 private:
  // The scenarios in which one job is removed, and those in which it is added.
  struct OtherJob {
    Effect removed;
    Effect added;
  };

  // The reference holds until the next group is made.
  Group& GroupOf(const std::string& key, Group::Cause cause, const Location& location) {
    const bool is_new = groups_.Find(key) == nullptr;
    Group& group = groups_[key];
    if (is_new) group = {std::move(cause), location};
    return group;
  }

  Group& GroupOf(const Move& move) {
    return GroupOf(absl::StrCat("move ", &move - definitions_.moves.data()), move,
                   (move.after ? move.after : move.before)->location);
  }

  void AddMoves() {
    for (const Move& move : definitions_.moves) {
      if ((move.before && move.after) || (move.after ? move.after : move.before)->job.empty())
        GroupOf(move);
    }
  }

  // Joins the events of a file that are edited alike, and then the files.
  void AddTriggers() {
    std::vector<std::pair<TriggerChange, Location>> changes;
    for (const auto& [file, event, edits, location] : definitions_.events) {
      auto* same = FindLast(changes, [&](const auto& it) {
        return it.first.files[0] == file && it.first.edits == edits;
      });
      if (same == nullptr) same = &changes.emplace_back(TriggerChange{{file}, {}, edits}, location);
      same->first.events.push_back(event);
    }
    for (const auto& entry : changes) {
      const TriggerChange& change = entry.first;
      const auto same = std::ranges::find_if(changes, [&](const auto& it) {
        return it.first.events == change.events && it.first.edits == change.edits;
      });
      const std::string key = absl::StrCat("trigger ", same - changes.begin());
      AppendUnique(std::get<TriggerChange>(GroupOf(key, change, entry.second).cause).files,
                   change.files[0]);
      for (const std::string& event : change.events) triggers_[{change.files[0], event}] = key;
    }
  }

  // Returns a text that is the same on both sides for the jobs of one definition.
  std::string DefinitionOf(const Job& job, bool after) const {
    if (job.workflow.empty()) return job.JobIds();
    return JoinMapped(job.levels, "/", [&](const plan::Level& level) {
      const Owner owner = after ? OwnerOf(level) : definitions_.Counterpart(OwnerOf(level), false);
      return absl::StrCat(owner.file, ":", owner.job);
    });
  }

  std::string RowOf(const Job& job, bool after) const {
    return DefinitionOf(job, after) + JoinMapped(job.levels, "\n", &plan::Level::row_key);
  }

  // Returns the move of the job, or of a call above it, that gives it another name or file.
  const Move* RenameOf(const Job& job, bool after) const {
    if (const Move* move = definitions_.MoveOf({job.workflow}, after);
        move != nullptr && move->before && move->after)
      return move;
    for (const plan::Level& level : job.levels) {
      const Move* move = definitions_.MoveOf(OwnerOf(level), after);
      if (move != nullptr && move->before && move->after) return move;
    }
    return nullptr;
  }

  // `call` is on the side that `after` names, and stands there for `job`, which only the other side
  // knows.
  void AddJobOfCall(const Job& job, const Job& call, bool after, const ScenarioDiff& diff) {
    MatrixChange change{
        MatrixChange::State::kKnown, MatrixChange::State::kUnknown, {}, call.unresolved};
    if (!after) std::swap(change.before, change.after);
    std::string key = DefinitionOf(call, after);
    if (const KeyEdit* uses = call.unresolved ? keys_.Find(call, after, "uses") : nullptr) {
      keys_.Tell(*uses);
      change.keys = {uses};
      key = uses->Signature();
    }
    Note(after ? Change{.before = &job} : Change{.after = &job}, diff,
         GroupOf("call " + key, change, call.source()));
  }

  // Finds the calls whose workflow or matrix is known on one side only. Returns the jobs of both
  // sides.
  absl::flat_hash_set<const Job*> AddUnavailableCalls(const ScenarioDiff& diff) {
    std::array<Jobs, 2> sides = {diff.removed, diff.added};
    for (const auto& [before, after, edits] : diff.changed) {
      if (before->unresolved == after->unresolved) continue;
      sides[0].push_back(before);
      sides[1].push_back(after);
    }
    absl::flat_hash_set<const Job*> told;
    for (const bool after : {false, true}) {
      for (const Job* call : sides[after]) {
        if (!call->unresolved && !call->unexpanded) continue;
        const std::string prefix = DefinitionOf(*call, after) + "/";
        for (const Job* job : sides[!after]) {
          if (!DefinitionOf(*job, !after).starts_with(prefix)) continue;
          AddJobOfCall(*job, *call, after, diff);
          told.insert({call, job});
        }
      }
    }
    return told;
  }

  void AddScenario(const ScenarioDiff& diff) {
    absl::flat_hash_set<std::string> resharded;
    for (const Change& change : diff.changed) {
      if (change.before->shards() != change.after->shards())
        resharded.insert(change.after->UnshardedId());
    }
    // Only the first shard of a job whose number of shards changes is listed.
    const auto is_further_shard = [&](const Job* job) {
      return job->shard() > 1 && resharded.contains(job->UnshardedId());
    };
    const absl::flat_hash_set<const Job*> of_calls = AddUnavailableCalls(diff);
    const auto is_told = [&](const Job* job) {
      return of_calls.contains(job) || is_further_shard(job);
    };
    for (const Change& change : diff.changed) {
      if (!is_told(change.after)) changed_.emplace_back(change, &diff);
    }
    const absl::flat_hash_set<const Job*> added(diff.added.begin(), diff.added.end());
    Matcher<const Job*> matcher(diff.removed, diff.added);
    matcher.PairBy([&](const Job* job) { return RowOf(*job, added.contains(job)); });
    auto [renamed, gone, come] = matcher.Finish();
    for (const auto& [was, is] : renamed)
      changed_.emplace_back(Change{was, is, EditsBetween(*was, *is)}, &diff);
    std::erase_if(gone, is_told);
    std::erase_if(come, is_told);
    AddUnpaired({std::move(gone), std::move(come)}, diff);
  }

  void AddUnpaired(const Rows& rows, const ScenarioDiff& diff) {
    OrderedMap<std::string, Rows> unpaired;
    for (const Job* job : rows.before) unpaired[DefinitionOf(*job, false)].before.push_back(job);
    for (const Job* job : rows.after) unpaired[DefinitionOf(*job, true)].after.push_back(job);
    if (unpaired.empty()) return;
    absl::flat_hash_map<std::string, Rows> all;
    for (const Job* job : PresentJobs(*diff.base))
      all[DefinitionOf(*job, false)].before.push_back(job);
    for (const Job* job : PresentJobs(*diff.head))
      all[DefinitionOf(*job, true)].after.push_back(job);
    for (auto& [definition, left] : unpaired) {
      const Rows& whole = all[definition];
      std::erase_if(left.before, [&](const Job* job) {
        return AddAbsent({.before = job}, diff, whole.after.empty());
      });
      std::erase_if(left.after, [&](const Job* job) {
        return AddAbsent({.after = job}, diff, whole.before.empty());
      });
      if (!whole.before.empty() && !whole.after.empty()) AddRows(whole, left, diff);
      for (const Job* job : left.before)
        others_[RowOf(*job, false) + job->Id()].removed.Add({.before = job}, diff.Where());
      for (const Job* job : left.after)
        others_[RowOf(*job, true) + job->Id()].added.Add({.after = job}, diff.Where());
    }
  }

  static void Note(const Change& change, const ScenarioDiff& diff, Group& group) {
    Effect* effect = change.before == nullptr ? &group.added : &group.changed;
    (change.after == nullptr ? group.removed : *effect).Add(change, diff.Where());
  }

  // Finds why one side lacks a job, unless its matrix is the reason. With `wholly`, that side has
  // no row of the job's definition. Returns whether it found the reason.
  bool AddAbsent(const Change& change, const ScenarioDiff& diff, bool wholly) {
    const Job& job = change.job();
    const bool after = change.after != nullptr;
    if (job.workflow.empty()) return false;
    const auto note = [&](Group& group) {
      Note(change, diff, group);
      return true;
    };
    const Move* rename = RenameOf(job, after);
    const Move* file = definitions_.MoveOf({job.workflow}, after);
    if (file != nullptr && rename == nullptr) return note(GroupOf(*file));
    if (rename != nullptr && wholly && rename->before->file != rename->after->file &&
        rename != file)
      return note(GroupOf(*rename));
    const std::string other_file = definitions_.Counterpart({job.workflow}, after).file;
    const plan::Run* other = (after ? diff.base : diff.head)->RunOf(other_file);
    if (other != nullptr && other->refusal)
      return note(GroupOf("repair " + other_file, Repair{*other->refusal}, {}));
    const auto trigger = triggers_.find({after ? job.workflow : other_file, diff.scenario.event});
    if (other == nullptr && trigger != triggers_.end()) note(groups_[trigger->second]);
    if (NewDefinitionOf(job, after) != nullptr) return false;
    if (other == nullptr && trigger != triggers_.end()) return true;
    const KeyEdit* condition = keys_.Find(job, after, "if");
    if (condition != nullptr && !wholly &&
        (keys_.Find(job, after, "strategy") != nullptr ||
         keys_.Find(job, after, "with") != nullptr))
      return false;
    if (condition == nullptr && wholly) condition = ConditionAbove(job, after, diff);
    return condition != nullptr && note(GroupOf(*condition));
  }

  // Returns the job, or the call above it, that only this side has.
  const Owner* NewDefinitionOf(const Job& job, bool after) const {
    for (const plan::Level& level : job.levels) {
      const Move* move = definitions_.MoveOf(OwnerOf(level), after);
      if (move != nullptr && !(move->before && move->after))
        return &*(after ? move->after : move->before);
    }
    return nullptr;
  }

  // Returns the edited `if` of a job that this one waits for, or null.
  const KeyEdit* ConditionAbove(const Job& job, bool after, const ScenarioDiff& diff) {
    if (!keys_.Has("if")) return nullptr;
    const plan::Plan* plan = after ? diff.head : diff.base;
    for (const Job* ancestor : graphs_.try_emplace(plan, *plan).first->second.AncestorsOf(job)) {
      if (const KeyEdit* edit = keys_.Find(*ancestor, after, "if")) return edit;
    }
    return nullptr;
  }

  Group& GroupOf(const KeyEdit& condition) {
    keys_.Tell(condition);
    Group& group = GroupOf(condition.Signature(), ConditionChange(), condition.location);
    if (!group.location.known()) group.location = condition.owner.location;
    AppendUnique(std::get<ConditionChange>(group.cause).keys, &condition);
    return group;
  }

  // Returns null unless the job gains or loses its matrix or an axis, or one side does not know it.
  Group* MatrixGroupOf(const Job& before, const Job& after) {
    MatrixChange change{StateOfMatrix(before), StateOfMatrix(after)};
    if (change.before == change.after && AxesOf(before) != AxesOf(after))
      change.keys = keys_.TellMatrixKeys(after);
    if (change.before == change.after && change.keys.empty()) return nullptr;
    if (!before.unexpanded && !after.unexpanded) keys_.TellMatrix({{&before}, {&after}});
    return &GroupOf("matrix " + DefinitionOf(after, true), change, after.source());
  }

  // Explains what it can of the rows that came and went in a job that runs on both sides.
  void AddRows(const Rows& all, Rows& unpaired, const ScenarioDiff& diff) {
    if (unpaired.before.empty() && unpaired.after.empty()) return;
    const auto note_all = [&](const Rows& rows, Group& group) {
      for (const Job* job : rows.before) Note({.before = job}, diff, group);
      for (const Job* job : rows.after) Note({.after = job}, diff, group);
    };
    if (Group* group = MatrixGroupOf(*all.before[0], *all.after[0])) {
      note_all(std::exchange(unpaired, {}), *group);
      return;
    }
    const Location at = keys_.TellMatrix(all);
    for (const auto& [edit, rows, swapped] : ExplainByValues(all, unpaired)) {
      const auto [entry, is_new] =
          values_.try_emplace(edit, absl::StrCat("values ", values_.size()));
      note_all(rows, GroupOf(entry->second, edit, at));
      for (const auto& [was, is] : swapped)
        changed_.emplace_back(OtherEdits(*was, *is, edit), &diff);
    }
  }

  // Returns how a row differs from the one that it replaces, beyond what follows from the new
  // value.
  static Change OtherEdits(const Job& before, const Job& after, const ValueEdit& swap) {
    Change change{&before, &after, EditsBetween(before, after)};
    std::erase_if(change.edits, [&](const Edit& edit) {
      const auto shows = [&](const std::string& value) {
        return absl::StrContains(edit.after.value_or(""), value);
      };
      return !Contains(
                 std::array{Aspect::kMatrix, Aspect::kRunner, Aspect::kTimeout, Aspect::kList},
                 edit.aspect) ||
             edit.subject == "matrix." + swap.axis || std::ranges::any_of(swap.gained, shows);
    });
    return change;
  }

  void AddChanged(const Change& change, const ScenarioDiff& diff) {
    if (const Move* rename = RenameOf(*change.after, true);
        rename != nullptr && !change.edits.empty())
      Note({change.before, change.after}, diff, GroupOf(*rename));
    for (const Edit& edit : change.edits) {
      if (edit.aspect == Aspect::kName) keys_.Tell(edit, change);
      if (IsImplied(edit, change) || AddToCause(edit, change, diff)) continue;
      keys_.Tell(edit, change);
      // A check that is renamed along with this edit is not told anywhere else.
      Change own{change.before, change.after, {edit}};
      for (const Edit& it : change.edits) {
        if (it.aspect == Aspect::kName && IsImplied(it, change)) own.edits.push_back(it);
      }
      const Location at = edit.aspect == Aspect::kMatrix || edit.aspect == Aspect::kName
                              ? change.after->levels.back().location
                              : edit.location;
      Group& group = settings_[absl::StrCat(edit.subject, "\n", at.ToString())][edit.Signature()];
      if (group.changed.empty()) group = {SettingChange{{edit}}, at};
      group.changed.Add(own, diff.Where());
    }
  }

  // Returns whether the edit is told through another: that of a trigger, an `if`, a value or a key.
  bool AddToCause(const Edit& edit, const Change& change, const ScenarioDiff& diff) {
    const Job& job = *change.after;
    const auto note = [&](Group& group) {
      Note({change.before, change.after}, diff, group);
      return true;
    };
    if (edit.of_run && edit.is_of_condition()) {
      const auto trigger = triggers_.find({job.workflow, diff.scenario.event});
      return trigger != triggers_.end() && note(groups_[trigger->second]);
    }
    if (edit.of_run) return true;
    if (edit.is_of_condition() || edit.subject == plan::kAfterFailurePart ||
        edit.subject == plan::kAfterCancellingPart) {
      const KeyEdit* condition = keys_.Find(job, true, "if");
      if (condition == nullptr) condition = ConditionAbove(job, true, diff);
      return condition != nullptr && note(GroupOf(*condition));
    }
    const bool is_of_matrix = edit.aspect == Aspect::kMatrix || edit.aspect == Aspect::kName ||
                              edit.subject == "fail-fast" || edit.subject == plan::kMatrixPart;
    if (Group* group = is_of_matrix ? MatrixGroupOf(*change.before, job) : nullptr) {
      if (edit.aspect == Aspect::kSetting) keys_.Tell(edit, change);
      return note(*group);
    }
    if (edit.aspect == Aspect::kMatrix) {
      const ValueEdit* same = SameSwap(change, edit.subject);
      if (same != nullptr) keys_.Tell(edit, change);
      return same != nullptr && note(groups_[values_.at(*same)]);
    }
    // The key `uses` tells that a job becomes a call, or no longer is one.
    if (edit.aspect == Aspect::kPlace && change.before->levels.size() != job.levels.size())
      return true;
    if (edit.aspect == Aspect::kList) return keys_.FollowsRenames(job);
    // The keys say in the author's words what is left of an expression.
    if (edit.aspect == Aspect::kUnevaluated && edit.subject != plan::kPathsPart &&
        keys_.ShapesUnknownPart(job))
      return note(GroupOf("keys", SettingChange(), {}));
    // The name of a check follows the job's id, unless the job has a `name`.
    return RenameOf(job, true) != nullptr &&
           (edit.aspect == Aspect::kPlace ||
            (edit.aspect == Aspect::kName && keys_.Find(job, true, "name") == nullptr));
  }

  // Returns the edit of other rows that swaps the same values, or null.
  const ValueEdit* SameSwap(const Change& change, std::string_view subject) const {
    const plan::Coordinates before = CellsOf(*change.before);
    const plan::Coordinates after = CellsOf(*change.after);
    for (const ValueEdit& swap : std::views::keys(values_)) {
      const auto has = [&](const plan::Coordinates& cells, std::span<const std::string> values) {
        return std::ranges::any_of(
            values, [&](const auto& it) { return Contains(cells, std::pair(swap.axis, it)); });
      };
      if (subject == "matrix." + swap.axis && has(before, swap.lost) && has(after, swap.gained))
        return &swap;
    }
    return nullptr;
  }

  // Edits that read the same are one group, wherever they are. So are the many values of one key.
  void AddSettings() {
    constexpr size_t kMostLines = 3;
    for (const auto& [place, variants] : settings_) {
      for (const auto& [signature, found] : variants) {
        const Edit& edit = std::get<SettingChange>(found.cause).edits[0];
        const bool by_place = variants.size() > kMostLines || edit.aspect == Aspect::kName;
        Group& group =
            GroupOf("setting " + (by_place ? place : signature), SettingChange(), found.location);
        std::vector<Edit>& edits = std::get<SettingChange>(group.cause).edits;
        if (by_place || edits.empty()) edits.push_back(edit);
        Merge(found.changed, group.changed);
      }
    }
  }

  static void Merge(const Effect& from, Effect& into) {
    for (const Change& change : from.jobs()) into.Add(change, from.scenarios()[0]);
    for (const std::string& scenario : from.scenarios()) into.Add(from.jobs()[0], scenario);
  }

  // Groups the remaining jobs by their workflow and by where they come and go.
  void AddOtherJobs() {
    for (const auto& [row, other] : others_) {
      const bool after = other.removed.empty();
      const Job& job = (after ? other.added : other.removed).jobs()[0].job();
      const Owner* definition = NewDefinitionOf(job, after);
      const std::string_view file = definition != nullptr ? definition->file : job.workflow;
      Group& group =
          GroupOf(absl::StrCat("jobs ", file, definition != nullptr, "\n-",
                               absl::StrJoin(other.removed.scenarios(), "\n"), "\n+",
                               absl::StrJoin(other.added.scenarios(), "\n")),
                  JobChange(), definition != nullptr ? definition->location : job.source());
      Merge(other.removed, group.removed);
      Merge(other.added, group.added);
    }
  }

  std::span<const ScenarioDiff> diffs_;
  Definitions& definitions_;
  ToldKeys keys_;
  OrderedMap<std::string, Group> groups_;

  // These give the keys of groups.
  std::map<std::pair<std::string, std::string>, std::string> triggers_;  // By file and event.
  std::map<ValueEdit, std::string> values_;

  std::vector<std::pair<Change, const ScenarioDiff*>> changed_;
  OrderedMap<std::string, OrderedMap<std::string, Group>> settings_;  // By place and signature.
  OrderedMap<std::string, OtherJob> others_;
  std::map<const plan::Plan*, plan::Graph> graphs_;
};

}  // namespace

std::vector<Group> Summarise(std::span<const ScenarioDiff> diffs, Definitions& definitions) {
  std::vector<Group> groups = Summariser(diffs, definitions).Groups();
  for (Group& group : groups) FindOtherScenarios(diffs, group);
  std::ranges::stable_sort(groups, {}, [](const Group& it) {
    return std::pair(it.removed.empty(), std::holds_alternative<SettingChange>(it.cause));
  });
  return groups;
}

}  // namespace muster::diff
