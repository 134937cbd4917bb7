#include "lib/render/diff_changes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/diff/contents.h"
#include "lib/diff/edits.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/summary.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"

namespace muster::render {
namespace {

using diff::Edit;
using diff::Group;
using Kind = Group::Kind;

constexpr std::array kKinds = {Kind::kRemoved, Kind::kAdded, Kind::kMoved, Kind::kChanged};
constexpr std::array<std::string_view, 4> kVerbs = {"removed", "added", "moved", "changed"};
constexpr size_t kMostInLine = 3;
constexpr size_t kMostInDetail = 50;
constexpr int kLongestValue = 200;

// Shortens two long texts by dropping most of the words that both start or end with.
std::pair<std::string, std::string> Differing(const std::string& before, const std::string& after) {
  constexpr size_t kContext = 3;
  if (before.size() + after.size() <= kLongestValue) return {before, after};
  const std::vector<std::string_view> a = absl::StrSplit(before, ' ');
  const std::vector<std::string_view> b = absl::StrSplit(after, ' ');
  const size_t head = std::ranges::mismatch(a, b).in1 - a.begin();
  const size_t tail = std::min<size_t>(
      std::ranges::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).in1 - a.rbegin(),
      std::min(a.size(), b.size()) - head);
  const size_t skip = head - std::min(head, kContext);
  const size_t drop = tail - std::min(tail, kContext);
  const auto middle = [&](std::span<const std::string_view> words) {
    return absl::StrCat(skip > 0 ? "... " : "",
                        absl::StrJoin(words.subspan(skip, words.size() - skip - drop), " "),
                        drop > 0 ? " ..." : "");
  };
  return {middle(a), middle(b)};
}

Span Shortened(const std::string& text) { return Name(Ellipsize(text, kLongestValue)); }

Line Listed(std::span<const std::string> names, size_t most = kMostInLine) {
  const size_t shown = names.size() > most + 1 ? most : names.size();
  Line line;
  for (size_t i = 0; i < shown; ++i) {
    if (i > 0) line += {i + 1 == names.size() ? " and " : ", "};
    line += {Shortened(names[i])};
  }
  return shown == names.size() ? line
                               : line += {absl::StrCat(" and ", names.size() - shown, " more")};
}

Line operator+(Line line, const Line& more) { return line += more; }

// Writes an excluded path with a leading `!`, as in a `paths` filter.
std::vector<std::string> AsWritten(std::span<const std::string> terms) {
  return Mapped(terms, [](const std::string& term) {
    return absl::StrReplaceAll(term, {{"changes_outside('", "changes('!"}});
  });
}

Line EditLine(const Edit& edit, size_t most_items) {
  Line line = {Name(absl::StripSuffix(edit.subject, " of the workflow"))};
  if (edit.aspect == Edit::Aspect::kCondition) line = {edit.of_run ? "trigger" : "condition"};
  if (!edit.added_items.empty())
    line += Line{Good(" gains ")} + Listed(AsWritten(edit.added_items), most_items);
  if (!edit.removed_items.empty())
    line += Line{edit.added_items.empty() ? "" : ", and", Bad(" loses ")} +
            Listed(AsWritten(edit.removed_items), most_items);
  if (edit.aspect == Edit::Aspect::kCondition && (edit.before == "true" || edit.after == "true"))
    return edit.after == "true" ? Line{"now always runs, not only if ", Shortened(*edit.before)}
                                : Line{"now runs only if ", Shortened(*edit.after)};
  if (!edit.added_items.empty() || !edit.removed_items.empty()) return line;
  if (edit.aspect == Edit::Aspect::kShards && edit.before == "1")
    return {"split into ", *edit.after, " shards"};
  if (edit.aspect == Edit::Aspect::kStatus)
    return {edit.after == "RUNS" ? "now always runs" : "now depends on unknowns"};
  if (edit.before && edit.after) {
    const auto [before, after] = Differing(*edit.before, *edit.after);
    return line += {" ", Shortened(before), " → ", Shortened(after)};
  }
  return line += edit.after ? Line{" is now ", Shortened(*edit.after)}
                            : Line{" is no longer ", Shortened(edit.before.value_or(""))};
}

// Returns what tells the job from others, if its name does not.
Line Unnamed(const plan::Job& job) {
  if (job.unexpanded) return {Notice(" (matrix not known)")};
  const plan::Coordinates values = job.unresolved ? job.AxisValues() : plan::Coordinates();
  const auto is_named = [&](const auto& it) { return absl::StrContains(job.name, it.second); };
  if (values.empty() || std::ranges::any_of(values, is_named)) return {};
  return {Faint(" with "),
          Name(Ellipsize(absl::StrCat(values[0].first, " ", values[0].second), 40))};
}

// Returns the details that follow a job's name.
Item AboutJob(const diff::Change& change) {
  const plan::Job& job = change.job();
  Item item;
  item.line += Unnamed(job);
  if (change.before == nullptr || change.after == nullptr) {
    if (job.runner) item.line += {Faint(" on "), Faint(job.RunnerText())};
    if (job.timeout_minutes) item.line += {Faint(absl::StrCat(", ", *job.timeout_minutes, " min"))};
    if (!job.condition.known()) item.line += {Notice(", depends")};
  } else if (change.before->name != job.name) {
    item.details.push_back({{Notice("check renamed from "), Name(change.before->name)}});
  }
  for (const Edit& edit : change.edits) {
    if (edit.aspect != Edit::Aspect::kName && edit.subject != "workflow")
      item.details.push_back({EditLine(edit, kMostInLine)});
  }
  return item;
}

Item JobItem(const diff::Change& change) {
  Item item = AboutJob(change);
  item.line = (Line{Name(change.job().name)} += item.line) += Place(change.job().source());
  return item;
}

bool IsRenamed(const diff::Change& change) {
  return change.before != nullptr && change.after != nullptr &&
         change.before->name != change.after->name;
}

size_t RowsOfDefinition(const diff::Change* change) {
  size_t rows = 1;
  for (const plan::Level& level : change->job().levels) {
    if (level.visit == nullptr) return std::numeric_limits<size_t>::max();
    if (level.visit->matrix != nullptr) rows *= level.visit->matrix->rows.size();
  }
  return rows;
}

// Where all rows of a job change alike, they are only counted.
Items JobItems(const Group& group) {
  if (group.edits.size() != 1 || std::ranges::any_of(group.jobs, IsRenamed))
    return Mapped(group.jobs, JobItem);
  Groups<std::pair<std::string, std::string>, const diff::Change*> definitions;
  for (const diff::Change& change : group.jobs)
    definitions[{change.job().workflow, change.job().JobIds()}].push_back(&change);
  Items items;
  for (const auto& [key, rows] : definitions) {
    if (rows.size() > 1 && rows.size() >= std::ranges::max(Mapped(rows, RowsOfDefinition))) {
      // The group's own line already says this.
      if (definitions.size() == 1 && rows[0]->job().levels.size() == 1) break;
      items.push_back({Line{absl::StrCat(rows.size(), " jobs of "), Name(key.second)} +
                       Place(rows[0]->job().source())});
    } else {
      for (const diff::Change* row : rows) items.push_back(JobItem(*row));
    }
  }
  return items;
}

// Whether the group's line can say all about its jobs, so that no list need follow.
bool FitsInLine(const Group& group) {
  const auto is_plain = [](const diff::Change& it) {
    return !IsRenamed(it) && it.job().name.size() <= kLongestValue / 5;
  };
  return group.jobs.size() == 1 ||
         (group.kind == Kind::kChanged && group.jobs.size() <= kMostInLine &&
          std::ranges::all_of(group.jobs, is_plain));
}

// Returns a phrase such as "test", "8 jobs of test" or "43 jobs".
Line JobsByDefinition(std::span<const plan::Job* const> jobs) {
  OrderedMap<std::string, bool> ids;
  for (const plan::Job* job : jobs) ids[job->levels[0].job_id] = true;
  Line names = Listed(Mapped(ids, [](const auto& it) { return it.first; }));
  if (ids.size() == jobs.size()) return names;
  return Line{Count(std::ssize(jobs), "job")} +
         (ids.size() > kMostInLine + 1 ? Line() : Line{" of "} + names);
}

// Returns a phrase such as " with python 3.15" if all rows have that value.
Line SharedValues(const Group& group) {
  plan::Coordinates shared = group.jobs[0].job().AxisValues();
  for (const diff::Change& change : group.jobs) {
    const plan::Coordinates own = change.job().AxisValues();
    std::erase_if(shared, [&](const auto& value) { return !Contains(own, value); });
  }
  if (shared.empty() || shared.size() > 2) return {};
  return Line{" with "} + Listed(Mapped(shared, [](const auto& it) {
           return absl::StrCat(it.first, " ", it.second);
         }));
}

Line JobsPhrase(const Group& group) {
  if (!FitsInLine(group)) {
    return JobsByDefinition(Mapped(group.jobs, [](const diff::Change& it) { return &it.job(); })) +
           (group.kind == Kind::kChanged ? Line() : SharedValues(group));
  }
  Line line = Listed(Mapped(group.jobs, [](const diff::Change& it) { return it.job().name; }));
  return group.jobs.size() == 1 ? line + Unnamed(group.jobs[0].job()) : line;
}

Line Files(const char* preposition, std::span<const plan::Job* const> jobs) {
  std::vector<std::string> files;
  for (const plan::Job* job : jobs)
    AppendUnique(files, job->workflow.empty() ? "the catalog" : BaseName(job->workflow));
  return Line{Faint(preposition)} + Listed(files, 2);
}

Line On(std::span<const std::string> scenarios) {
  return Line{Faint(" on ")} + Listed(scenarios, 2);
}

// Drops edits that read the same once their long values are shortened.
std::vector<const Edit*> DistinctEdits(const Group& group) {
  absl::flat_hash_set<std::string> texts;
  std::vector<const Edit*> distinct;
  for (const Edit& edit : group.edits) {
    if (texts.insert(JoinMapped(EditLine(edit, kMostInDetail).spans, "", &Span::text)).second)
      distinct.push_back(&edit);
  }
  return distinct;
}

// `variants` counts the ways in which its edit reads. `further` are other edits to the same jobs.
Line ChangedLine(const Group& group, size_t variants, std::span<const Edit> further) {
  const diff::Jobs after = Mapped(group.jobs, &diff::Change::after);
  const Edit& edit = group.edits.front();
  Line line = group.of_runs() ? Files("", after) : JobsPhrase(group) + Files(" in ", after);
  line += {": "};
  line += edit.aspect == Edit::Aspect::kName && group.jobs.size() == 1
              ? Line{Notice("check renamed from "), Name(*edit.before)}
              : EditLine(edit, kMostInLine);
  if (variants > 1) line += {Faint(absl::StrCat(" and ", variants - 1, " more like it"))};
  for (const Edit& other : further) line += Line{"; "} + EditLine(other, kMostInLine);
  return line + Line{Faint(",")} + On(group.scenarios) + Place(edit.location);
}

Line GroupLine(const Group& group) {
  const diff::Jobs before = Mapped(group.jobs, &diff::Change::before);
  const diff::Jobs after = Mapped(group.jobs, &diff::Change::after);
  const plan::Job& first = group.jobs[0].job();
  const Line place = FitsInLine(group) ? Place(first.source()) : Line();
  if (group.kind == Kind::kAdded) {
    const Line runner = FitsInLine(group) && first.runner
                            ? Line{Faint("; runner "), Name(first.RunnerText())}
                            : Line();
    return Line{Good("added ")} + JobsPhrase(group) + Files(" to ", after) + On(group.scenarios) +
           runner + place;
  }
  const Line left = JobsPhrase(group) + Files(" from ", before) + On(group.scenarios);
  if (group.kind == Kind::kMoved)
    return Line{Notice("moved ")} + left + Files(" to ", after) +
           (group.destinations == group.scenarios ? Line() : On(group.destinations)) + place;
  return Line{Bad("removed ")} + left +
         (group.destinations.empty() ? Line() : Line{Faint("; still")} + On(group.destinations)) +
         place;
}

int64_t CountJobs(std::span<const Group> groups, Kind kind, bool of_catalog) {
  absl::flat_hash_set<std::string> ids;
  for (const Group& group : groups) {
    for (const diff::Change& change : group.jobs) {
      if (group.kind == kind && !group.of_runs() && change.job().workflow.empty() == of_catalog)
        ids.insert(change.job().Id());
    }
  }
  return std::ssize(ids);
}

bool IsLongList(const Edit& edit) {
  return edit.before != "true" && edit.after != "true" &&
         std::max(edit.added_items.size(), edit.removed_items.size()) > kMostInLine + 1;
}

bool CanShareLine(const Group& a, const Group& b) {
  const auto is_short = [](const Group& it) {
    return it.edits.size() == 1 && it.edits[0].aspect != Edit::Aspect::kName &&
           !IsLongList(it.edits[0]);
  };
  return is_short(a) && is_short(b) && a.of_runs() == b.of_runs() && a.scenarios == b.scenarios &&
         std::ranges::equal(a.jobs, b.jobs, {}, &diff::Change::after, &diff::Change::after);
}

// Returns a phrase such as "ci.yml:lint and ci.yml:test" or "43 jobs of ci.yml".
Line Definitions(std::span<const plan::Definition* const> jobs) {
  std::vector<std::string> files;
  std::vector<std::string> names;
  for (const plan::Definition* job : jobs) {
    const std::string file = BaseName(std::string(job->location.path()));
    AppendUnique(files, file);
    names.push_back(absl::StrCat(file, ":", job->id));
  }
  if (names.size() <= kMostInLine + 1) return Listed(names);
  return Line{Count(std::ssize(jobs), "job"), " of "} + Listed(files);
}

Item GroupItem(const Group& group, std::span<const Edit> further) {
  const std::vector<const Edit*> edits = DistinctEdits(group);
  Item item{group.kind == Kind::kChanged ? ChangedLine(group, edits.size(), further)
                                         : GroupLine(group)};
  const bool is_rename =
      group.kind == Kind::kChanged && group.edits[0].aspect == Edit::Aspect::kName;
  for (const Edit* edit : edits) {
    if (!is_rename && (edit != &group.edits.front() || IsLongList(*edit)))
      item.details.push_back({EditLine(*edit, kMostInDetail)});
  }
  item.details = Capped(std::move(item.details), 12);
  if (group.of_runs()) return item;
  if (!FitsInLine(group)) {
    Append(item.details, JobItems(group));
  } else if (!is_rename) {
    Append(item.details, AboutJob(group.jobs[0]).details);
  }
  return item;
}

}  // namespace

Items GroupItems(std::span<const Group> groups) {
  Items items;
  while (!groups.empty()) {
    std::vector<Edit> further;
    for (const Group& next : groups.subspan(1)) {
      if (further.size() == kMostInLine || !CanShareLine(groups[0], next)) break;
      further.push_back(next.edits[0]);
    }
    items.push_back(GroupItem(groups[0], further));
    groups = groups.subspan(further.size() + 1);
  }
  return items;
}

Items RecomputedItems(std::span<const diff::ScenarioDiff> diffs) {
  OrderedMap<std::vector<std::string>, OrderedMap<std::string, const plan::Job*>> by_cause;
  for (const diff::ScenarioDiff& diff : diffs) {
    for (const diff::Recomputed& it : diff.recomputed) {
      for (const plan::Job* job : it.jobs) by_cause[it.edited][job->Id()] = job;
    }
  }
  return Mapped(by_cause, [](const auto& entry) {
    const diff::Jobs jobs = Mapped(entry.second, [](const auto& it) { return it.second; });
    std::vector<std::string> ids;
    for (const plan::Job* job : jobs) AppendUnique(ids, job->levels[0].job_id);
    Item item{Listed(ids) + Files(" in ", jobs) +
              Line{Notice(" may differ"), ", after an edit to "} + Listed(entry.first)};
    if (ids.size() > kMostInLine + 1) item.details.push_back({Listed(ids, 100)});
    return item;
  });
}

Items InnerEditItems(std::span<const diff::InnerEdit> edits) {
  Groups<std::string, const plan::Definition*> by_part;
  std::vector<const plan::Definition*> always_skipped;
  for (const auto& [job, parts] : edits) {
    for (const std::string& part : parts)
      (part == diff::kWholeJob ? always_skipped : by_part[part]).push_back(job.get());
  }
  Line line = {"Edited inside jobs: "};
  for (const auto& [part, jobs] : by_part)
    line += Line{line.spans.size() > 1 ? "; " : "",
                 part == plan::kIfPart ? "condition or needs" : part, " of "} +
            Definitions(jobs);
  Items items;
  if (!always_skipped.empty())
    items.push_back(
        {Line{"New, but skipped in every scenario: "} + Definitions(always_skipped) + Line{"."}});
  if (!by_part.empty()) items.push_back({line += {"."}});
  return items;
}

namespace {

std::vector<std::string> CountKinds(std::span<const Group> groups, bool of_catalog) {
  std::vector<std::string> parts;
  for (const Kind kind : kKinds) {
    const int64_t count = CountJobs(groups, kind, of_catalog);
    if (count == 0) continue;
    parts.push_back(absl::StrCat(
        parts.empty() ? Count(count, of_catalog ? "catalog row" : "job") : absl::StrCat(count), " ",
        kVerbs[static_cast<int>(kind)]));
  }
  return parts;
}

}  // namespace

std::string CountChanges(std::span<const Group> groups) {
  std::vector<std::string> clauses;
  for (const bool of_catalog : {false, true}) {
    const std::vector<std::string> parts = CountKinds(groups, of_catalog);
    if (!parts.empty()) clauses.push_back(absl::StrJoin(parts, ", "));
  }
  absl::flat_hash_set<std::string> renamed;
  absl::flat_hash_set<std::string> workflows;
  for (const Group& group : groups) {
    for (const diff::Change& change : group.jobs) {
      if (group.of_runs()) workflows.insert(change.job().workflow);
      if (IsRenamed(change) && change.after->name_is_known) renamed.insert(change.after->name);
    }
  }
  if (!workflows.empty()) clauses.push_back(Count(std::ssize(workflows), "workflow") + " changed");
  if (!renamed.empty()) clauses.push_back(Count(std::ssize(renamed), "check") + " renamed");
  return absl::StrJoin(clauses, "; ");
}

}  // namespace muster::render
