#include "lib/render/diff_changes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/wording.h"
#include "lib/diff/definitions.h"
#include "lib/diff/edits.h"
#include "lib/diff/groups.h"
#include "lib/diff/keys.h"
#include "lib/diff/pairing.h"
#include "lib/diff/report.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/told_keys.h"
#include "lib/diff/triggers.h"
#include "lib/diff/values.h"
#include "lib/plan/job.h"
#include "lib/render/diff_jobs.h"
#include "lib/render/diff_keys.h"
#include "lib/render/diff_phrases.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"

namespace muster::render {
namespace {

using diff::Edit;
using diff::Effect;
using diff::Group;
using diff::Jobs;
using Aspect = Edit::Aspect;

// Writes the line of one group. For a caller it leaves out all that differs from caller to caller.
class GroupWriter {
 public:
  GroupWriter(const Group& group, bool for_caller) : group_(group), for_caller_(for_caller) {}

  Statement Write() && {
    line_ = std::visit([&](const auto& cause) { return Tell(cause); }, group_.cause);
    if (line_.spans.empty()) return {};
    AddUntested();
    if (!for_caller_ && group_.location.is_span()) line_ += Place(group_.location);
    if (losses_.empty() && !group_.removed.empty())
      losses_ = Mapped(DefinitionsOf(JobsOf(group_.removed), group_.location), &diff::Owner::job);
    return {{std::move(line_), std::move(details_)}, std::move(losses_)};
  }

  // Other edits to the same jobs, which share the line.
  std::vector<const Edit*> further;

 private:
  static Line Counted(size_t jobs, const char* note = "") {
    return {Faint(absl::StrCat(" (", Count(static_cast<int64_t>(jobs), "job"), note, ")"))};
  }

  static Line Becomes(int64_t before, int64_t after) {
    return {". ", Count(before, "job becomes", "jobs become"), " ", absl::StrCat(after)};
  }

  Line On(std::span<const std::string> scenarios) const {
    return for_caller_ || scenarios.empty() ? Line() : Line{Faint(" on ")} + Listed(scenarios, 2);
  }

  // Returns the definitions, with the number of jobs if that says more.
  Line Definitions(const Jobs& jobs) const {
    const std::vector<diff::Owner> owners = DefinitionsOf(jobs, group_.location);
    const bool counted = !for_caller_ && jobs.size() > owners.size();
    if (counted && owners.size() > kMostInLine + 1) {
      const std::vector<diff::Owner> files =
          Mapped(owners, [](const diff::Owner& it) { return diff::Owner{it.file}; });
      return Line{Count(std::ssize(jobs), "job"), Faint(" in ")} + Owners(files);
    }
    return (counted ? Line{Count(std::ssize(jobs), "job"), " of "} : Line()) + Owners(owners);
  }

  // Names the jobs if they are few. Otherwise it counts them, and lists them below if that helps.
  Line Subject(const Effect& effect) {
    const Jobs jobs = JobsOf(effect);
    if (for_caller_ || !FitsInLine(jobs)) {
      if (!for_caller_) AddDetails(effect);
      return Definitions(jobs);
    }
    const std::vector<diff::Owner> files = Mapped(jobs, [](const plan::Job* it) {
      return diff::Owner{it->workflow.empty() ? "the catalog" : it->workflow};
    });
    return (jobs.size() == 1 ? Named(*jobs[0]) : Listed(Mapped(jobs, &plan::Job::name))) +
           Line{Faint(" in ")} + Owners(files);
  }

  void AddDetails(const Effect& effect) {
    const Jobs jobs = JobsOf(effect);
    if (&effect != &group_.changed || !AreWhole(jobs)) {
      const bool has_both = !group_.removed.empty() && !group_.added.empty();
      for (const diff::Change& change : effect.jobs()) {
        const Span verb = change.after == nullptr ? Bad("removed ") : Good("added ");
        details_.push_back({(has_both ? Line{verb} : Line()) + JobItem(change).line});
      }
    } else if (const auto owners = DefinitionsOf(jobs, group_.location);
               owners.size() > kMostInLine + 1) {
      for (const diff::Owner& owner : owners) details_.push_back({Owners({&owner, 1})});
    }
  }

  // Says where the jobs no longer run, and where they now do.
  Line WhereTheyRun(bool plural) const {
    const char* runs = plural ? " run" : " runs";
    Line line;
    if (!group_.removed.empty())
      line += Line{Bad(" no longer"), runs} + On(group_.removed.scenarios());
    if (!group_.added.empty()) {
      line +=
          Line{line.spans.empty() ? "" : ", and",
               Good(line.spans.empty() && !group_.elsewhere.empty() ? " now also" : " now"), runs} +
          On(group_.added.scenarios());
    }
    return line + Still();
  }

  Line Still() const {
    if (for_caller_ || group_.removed.empty() || group_.elsewhere.empty()) return {};
    return Line{Faint("; still")} + On(group_.elsewhere);
  }

  Line Tell(const diff::JobChange& /*cause*/) {
    const Effect& effect = group_.removed.empty() ? group_.added : group_.removed;
    if (!group_.elsewhere.empty() || (!group_.removed.empty() && !group_.added.empty()))
      return Subject(effect) + WhereTheyRun(effect.jobs().size() > 1 && !for_caller_);
    const plan::Job& first = effect.jobs()[0].job();
    Line line = Line{group_.removed.empty() ? Good("Added ") : Bad("Removed "),
                     effect.jobs().size() == 1 ? "the job " : ""} +
                Subject(effect);
    if (!for_caller_) line += Line{","} + On(effect.scenarios());
    if (!for_caller_ && group_.removed.empty() && effect.jobs().size() == 1 && first.runner)
      line += {Faint("; runner "), Name(first.RunnerText())};
    return line;
  }

  Line TellFile(const std::string& file, bool is_new) {
    const Effect& effect = is_new ? group_.added : group_.removed;
    Line line = {Name(BaseName(file)), is_new ? Good(" is new") : Bad(" is removed")};
    if (!is_new) losses_ = {BaseName(file)};
    if (effect.empty()) return line;
    const Jobs jobs = JobsOf(effect);
    const std::vector<std::string> ids = Mapped(DefinitionsOf(jobs, {}), &diff::Owner::job);
    if (jobs.size() > ids.size() || ids.size() > kMostInLine + 1) AddDetails(effect);
    const bool is_certain = Contains(jobs, plan::Status::kRuns, &plan::Job::status);
    const char* runs = is_certain ? ". It runs " : ". It may run ";
    return line + Line{is_new ? runs : ". It ran "} + Listed(ids) +
           (jobs.size() > ids.size() ? Counted(jobs.size()) : Line()) + On(effect.scenarios());
  }

  Line Tell(const diff::Move& move) {
    const diff::Owner& owner = *(move.before ? move.before : move.after);
    if (for_caller_ && group_.jobs().empty()) return {};
    if (!move.before || !move.after) return TellFile(owner.file, move.after.has_value());
    Line line = Owners({&owner, 1});
    if (owner.job.empty())
      return line + Line{Notice(" is renamed"), " to ", Name(BaseName(move.after->file))};
    line += owner.file == move.after->file
                ? Line{Notice(" is renamed"), " to ", Name(move.after->job)}
                : Line{Notice(" moves"), " to "} +
                      Owners(std::array{diff::Owner{
                          move.after->file, owner.job == move.after->job ? "" : move.after->job}});
    if (group_.removed.empty() && group_.added.empty()) return line;
    return line + Line{". It"} + WhereTheyRun(/*plural=*/false);
  }

  Line Tell(const diff::TriggerChange& change) {
    if (for_caller_) return {};
    const std::vector<std::string> files = Mapped(change.files, BaseName);
    if (std::ranges::any_of(change.edits, [](const diff::TriggerEdit& it) {
          return it.way == diff::TriggerEdit::Way::kFewer ||
                 it.way == diff::TriggerEdit::Way::kOnly;
        }))
      losses_ = Mapped(files, [&](const std::string& it) {
        return absl::StrCat(change.events[0], " runs of ", it);
      });
    absl::flat_hash_set<std::string> ids;
    for (const plan::Job* job : group_.jobs()) ids.insert(job->Id());
    return Line{files.size() > 1 ? "Each of " : ""} + Listed(files) + TriggerPhrase(change) +
           (ids.empty() ? Line() : Counted(ids.size(), files.size() > 1 ? " in all" : ""));
  }

  Line Tell(const diff::ConditionChange& change) const {
    const std::vector<diff::Owner> owners = Mapped(change.keys, &diff::KeyEdit::owner);
    Line line = Owners(owners) + Line{": "} + KeyPhrase(*change.keys[0]);
    if (for_caller_) return line;
    Jobs followers = group_.jobs();
    std::erase_if(followers, [&](const plan::Job* job) {
      return std::ranges::any_of(
          job->levels, [&](const plan::Level& it) { return Contains(owners, diff::OwnerOf(it)); });
    });
    if (!group_.removed.empty() || !group_.added.empty())
      line += Line{owners.size() > 1 ? ". They" : ". It"} + WhereTheyRun(owners.size() > 1);
    if (!followers.empty())
      line += Line{". Through ", Name("needs"), " this also affects "} +
              Listed(Mapped(DefinitionsOf(followers, {}), &diff::Owner::job));
    return line;
  }

  Line Tell(const diff::ValueEdit& edit) {
    const Line where = Owners(DefinitionsOf(group_.jobs(), group_.location));
    const Line axis = {Name(edit.axis), " "};
    const Line lost = Listed(edit.lost, kMostLosses);
    const Line gained = Listed(edit.gained, kMostLosses);
    const bool untested =
        !edit.lost.empty() && std::ranges::all_of(edit.lost, [&](const std::string& it) {
          return Contains(group_.untested, std::pair(edit.axis, it));
        });
    losses_ =
        Mapped(edit.lost, [&](const std::string& it) { return absl::StrCat(edit.axis, " ", it); });
    told_untested_ = untested ? edit.axis : "";
    const Line gone =
        axis + lost +
        Line{Bad(edit.lost.size() > 1 ? " are no longer tested" : " is no longer tested")};
    Line with;
    if (!edit.with.empty())
      with = Line{" with "} + Listed(Mapped(edit.with, [](const auto& it) {
               return absl::StrCat(it.first, " ", it.second);
             }));
    if (edit.is_swap) {
      const Line reach =
          with + Systems() +
          (group_.elsewhere.empty() ? Line() : Line{","} + On(group_.removed.scenarios())) +
          Unswapped(edit);
      if (!untested) return where + Line{": "} + axis + lost + Line{" → "} + gained + reach;
      return gone + Line{". "} + gained +
             Line{edit.gained.size() > 1 ? " take " : " takes ",
                  edit.lost.size() > 1 ? "their" : "its", " place in "} +
             where + reach;
    }
    Line line = untested ? gone + Line{": "} + where : where;
    if (!group_.removed.empty()) {
      line += Line{Bad(" loses ")} +
              (untested ? Line{Count(std::ssize(group_.removed.jobs()), "job")}
                        : axis + lost + with + Size(group_.removed)) +
              On(group_.removed.scenarios()) + Still();
    }
    if (!group_.added.empty()) {
      line +=
          Line{group_.removed.empty() ? "" : ", and", Good(" gains ")} + axis + gained +
          (AllHave(group_.added, edit.with) ? with : Line()) + Size(group_.added) +
          (group_.added.scenarios() == group_.removed.scenarios() ? Line()
                                                                  : On(group_.added.scenarios()));
    }
    if (!for_caller_) {
      AddDetails(group_.removed);
      AddDetails(group_.added);
    }
    return line;
  }

  // Names the rows that a swap leaves over, as when the new value had one of its rows already.
  Line Unswapped(const diff::ValueEdit& swap) const {
    if (for_caller_ || !group_.is_uneven_swap()) return {};
    const Jobs gone = JobsOf(group_.removed);
    const Jobs come = JobsOf(group_.added);
    const bool fewer = come.size() < gone.size();
    const Jobs left = diff::WithoutPartner(fewer ? gone : come, fewer ? come : gone, swap.axis);
    // If another value is swapped too, no row has a partner, and only the numbers are certain.
    if (std::ssize(left) != std::abs(std::ssize(gone) - std::ssize(come)))
      return Becomes(std::ssize(gone), std::ssize(come));
    const Line names = Listed(Mapped(left, &plan::Job::name), kMostLosses);
    return (fewer ? Line{". ", Bad("No new job replaces ")} : Line{". It also ", Good("adds ")}) +
           names;
  }

  static bool AllHave(const Effect& effect, const plan::Coordinates& values) {
    return std::ranges::all_of(effect.jobs(), [&](const diff::Change& change) {
      const plan::Coordinates cells = diff::CellsOf(change.job());
      return std::ranges::all_of(values, [&](const auto& it) { return Contains(cells, it); });
    });
  }

  Line Size(const Effect& effect) const {
    if (for_caller_) return {};
    return {Faint(absl::StrCat(
        " (", Count(std::ssize(effect.jobs()), &effect == &group_.added ? "new job" : "job"),
        ")"))};
  }

  // Returns ", on 6 systems" if each swapped job has a runner of its own, and otherwise their
  // number.
  Line Systems() const {
    const Jobs jobs = JobsOf(group_.added);
    if (for_caller_ || jobs.size() < 2) return {};
    absl::flat_hash_set<std::string> runners;
    for (const plan::Job* job : jobs) runners.insert(job->RunnerText());
    const bool by_runner = std::ranges::any_of(
        std::get<diff::ValueEdit>(group_.cause).gained,
        [&](const std::string& it) { return absl::StrContains(jobs[0]->RunnerText(), it); });
    if (!group_.changed.empty())
      return Counted(group_.jobs().size() - group_.removed.jobs().size());
    if (runners.size() < jobs.size() || by_runner) return Counted(jobs.size());
    return {", on ", Count(std::ssize(runners), "system")};
  }

  Line Tell(const diff::SettingChange& change) {
    const std::vector<Edit>& edits = change.edits;
    const auto is_short = [](const Edit& it) {
      return it.Signature().size() <= it.subject.size() + kLongestInLine;
    };
    const size_t most_values = std::ranges::all_of(edits, is_short) ? 8 : 1;
    if (edits.empty())
      return for_caller_ ? Subject(group_.changed) + Line{" changes in a part that is not known"}
                         : Line();
    const bool renames = edits[0].aspect == Aspect::kName;
    Line line;
    if (renames && group_.changed.jobs().size() > 1) {
      line = Definitions(JobsOf(group_.changed)) +
             Line{": ", Notice("checks renamed"), ", such as"} +
             FromTo(*edits[0].before, *edits[0].after);
    } else {
      line = Subject(group_.changed) + Line{": "} + EditPhrase(edits[0]);
      for (const Edit& edit :
           std::span(edits).first(std::min(edits.size(), most_values)).subspan(1))
        line += edit.before && edit.after && !edit.is_of_condition()
                    ? Line{","} + ValueChange(edit)
                    : Line{", "} + EditPhrase(edit);
      if (edits.size() > most_values)
        line += {", and ", Count(static_cast<int64_t>(edits.size() - most_values), "other edit"),
                 " to it"};
    }
    for (const Edit* edit : further) line += Line{"; "} + EditPhrase(*edit);
    if (edits[0].aspect == Aspect::kList)
      losses_ = Mapped(edits[0].removed_items, [](const std::string& it) { return "needs " + it; });
    if (!for_caller_) AddOwnEdits(edits.size() > 1);
    if ((!group_.elsewhere.empty() || group_.in_narrowed_scenario) && !for_caller_)
      line += Line{","} + On(group_.changed.scenarios());
    return line;
  }

  // Lists each job with its own edit if those differ, and with the old name of its check.
  void AddOwnEdits(bool differ) {
    const auto has_more = [](const diff::Change& it) { return it.edits.size() > 1; };
    if (!differ && std::ranges::none_of(group_.changed.jobs(), has_more)) return;
    details_.clear();
    for (const diff::Change& change : group_.changed.jobs()) {
      Line line = group_.changed.jobs().size() > 1 ? Named(change.job()) + Line{": "} : Line();
      const char* before = "";
      for (const Edit& edit : std::span(change.edits).subspan(differ ? 0 : 1))
        line += Line{std::exchange(before, "; ")} + EditPhrase(edit);
      details_.push_back({line});
    }
  }

  Line Tell(const diff::MatrixChange& change) {
    using enum diff::MatrixChange::State;
    const bool is_known = change.after == kKnown;
    std::vector<std::string> names;  // Those of the side that has the rows.
    for (const Effect* effect : {&group_.changed, is_known ? &group_.added : &group_.removed}) {
      for (const diff::Change& it : effect->jobs())
        names.push_back((is_known ? it.after : it.before)->name);
    }
    const Line job = Owners(DefinitionsOf(group_.jobs(), group_.location));
    const Line rows =
        Line{Count(std::ssize(names), "job")} + (for_caller_ ? Line() : Line{": "} + Listed(names));
    if (change.is_call && !change.keys.empty()) {
      return job + Line{": "} + KeyPhrase(*change.keys[0]) +
             Line{". Muster has ", Notice("not read"),
                  is_known ? " the old workflow. The new one has "
                           : " the new workflow. The old one had ",
                  Count(std::ssize(names), "job")};
    }
    if (!change.keys.empty()) return job + AxesPhrase(change.keys);
    if (change.is_call) {
      return job +
             (is_known
                  ? Line{" now calls a workflow that is available, with "}
                  : Line{" now calls a workflow that ", Notice("is not available"), ". It had "}) +
             rows;
    }
    if (is_known)
      return job +
             Line{change.before == kAbsent ? Good(" gains a matrix") : " now has a known matrix",
                  " of "} +
             rows;
    if (change.before != kKnown)
      return job +
             Line{change.after == kAbsent ? " loses" : " gains", " a matrix that is not known"};
    losses_ = names;
    if (change.after == kAbsent) return job + Line{Bad(" loses its matrix"), " of "} + rows;
    return job + Line{" now has a matrix that ", Notice("is not known"), ". It had "} + rows;
  }

  Line AxesPhrase(std::span<const diff::KeyEdit* const> keys) {
    Line line;
    for (const diff::KeyEdit* key : keys)
      line += Line{line.spans.empty() ? ": " : "; "} + KeyPhrase(*key);
    if (for_caller_) return line;
    AddDetails(group_.removed);
    AddDetails(group_.added);
    const int64_t before = std::ssize(group_.changed.jobs()) + std::ssize(group_.removed.jobs());
    const int64_t after = std::ssize(group_.changed.jobs()) + std::ssize(group_.added.jobs());
    return before == after ? line : line + Becomes(before, after);
  }

  Line Tell(const diff::Repair& repair) const {
    const Jobs jobs = JobsOf(group_.added);
    return Line{Name(BaseName(jobs[0]->workflow)), Good(" starts again")} + Counted(jobs.size()) +
           Line{", as this error is gone: "} + ErrorLine(repair.error);
  }

  void AddUntested() {
    constexpr size_t kMostAxes = 2;
    Groups<std::string, std::string> by_axis;
    for (const auto& [axis, value] : group_.untested) {
      if (by_axis.size() < kMostAxes || by_axis.Find(axis) != nullptr)
        by_axis[axis].push_back(value);
    }
    // The other values of a row go with the one that the line names.
    if (!told_untested_.empty()) return;
    const char* before = ". No longer tested: ";
    for (const auto& [axis, values] : by_axis) {
      line_ +=
          Line{Bad(std::exchange(before, "; ")), Name(axis), " "} + Listed(values, kMostLosses);
      for (const std::string& value : values) AppendUnique(losses_, absl::StrCat(axis, " ", value));
    }
  }

  const Group& group_;
  bool for_caller_;
  Line line_;
  Items details_;
  std::vector<std::string> losses_;
  std::string told_untested_;  // The axis whose lost values the line already names.
};

// Returns the only edit of a group, if it is short enough to share a line.
const Edit* OnlyEditOf(const Group& group) {
  const auto* change = std::get_if<diff::SettingChange>(&group.cause);
  return change != nullptr && change->edits.size() == 1 && change->edits[0].aspect != Aspect::kList
             ? change->edits.data()
             : nullptr;
}

bool CanShareLine(const Group& a, const Group& b) {
  return OnlyEditOf(a) != nullptr && OnlyEditOf(b) != nullptr &&
         a.changed.scenarios() == b.changed.scenarios() && JobsOf(a.changed) == JobsOf(b.changed);
}

}  // namespace

Statements GroupStatements(std::span<const Group> groups) {
  Statements statements;
  std::vector<bool> shared(groups.size());
  for (size_t i = 0; i < groups.size(); ++i) {
    if (shared[i]) continue;
    GroupWriter writer(groups[i], /*for_caller=*/false);
    for (size_t next = i + 1; next < groups.size() && writer.further.size() < kMostInLine; ++next) {
      if (shared[next] || !CanShareLine(groups[i], groups[next])) continue;
      shared[next] = true;
      writer.further.push_back(OnlyEditOf(groups[next]));
    }
    if (Statement told = std::move(writer).Write(); !told.item.line.spans.empty())
      statements.push_back(std::move(told));
  }
  return statements;
}

Statement StatementForCaller(const Group& group) {
  return GroupWriter(group, /*for_caller=*/true).Write();
}

Statements RecomputedStatements(std::span<const diff::ScenarioDiff> diffs) {
  Groups<std::vector<std::string>, const plan::Job*> by_cause;
  for (const diff::ScenarioDiff& diff : diffs) {
    for (const diff::Recomputed& it : diff.recomputed) Append(by_cause[it.edited], it.jobs);
  }
  return Mapped(by_cause, [](const auto& entry) {
    const std::vector<diff::Owner> owners = DefinitionsOf(entry.second, {});
    Item item{Owners(owners) + Line{Notice(" may differ"), ", after an edit to "} +
              Listed(entry.first)};
    if (owners.size() > kMostInLine + 1)
      item.details.push_back({Listed(Mapped(owners, &diff::Owner::job), 100)});
    return Statement{item};
  });
}

}  // namespace muster::render
