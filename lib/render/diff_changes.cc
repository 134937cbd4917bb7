#include "lib/render/diff_changes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "lib/base/containers.h"
#include "lib/base/groups.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/diff/contents.h"
#include "lib/diff/edits.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/summary.h"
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
constexpr int kLongestValue = 200;

// Two long texts without what they start and end with alike, cut between words.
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

Span Listed(std::span<const std::string> items, size_t most = kMostInLine) {
  return Name(Enumerate(
      Mapped(items, [](const std::string& it) { return Ellipsize(it, kLongestValue / 2); }), most));
}

Line EditLine(const Edit& edit, size_t most_items) {
  Line line = {edit.aspect == Edit::Aspect::kCondition ? Span(edit.subject) : Name(edit.subject)};
  if (!edit.came.empty()) line += {Good(" gains "), Listed(edit.came, most_items)};
  if (!edit.went.empty())
    line += {edit.came.empty() ? "" : ", and", Bad(" loses "), Listed(edit.went, most_items)};
  if (edit.aspect == Edit::Aspect::kCondition && (edit.before == "true" || edit.after == "true"))
    return edit.after == "true" ? Line{"now always runs, not only if ", Shortened(*edit.before)}
                                : Line{"now runs only if ", Shortened(*edit.after)};
  if (!edit.came.empty() || !edit.went.empty()) return line;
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

// What there is to say of a job beside its name.
Item AboutJob(const diff::Change& change) {
  const plan::Job& job = change.job();
  Item item;
  if (job.unexpanded) item.line += {Notice(" (matrix not known)")};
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

// Whether the group's line can say all about its jobs, so that no list need follow.
bool FitsInLine(const Group& group) {
  return group.jobs.size() == 1 ||
         (group.kind == Kind::kChanged && group.jobs.size() <= kMostInLine &&
          std::ranges::none_of(group.jobs, IsRenamed));
}

Line JobsPhrase(const Group& group) {
  if (FitsInLine(group)) {
    Line line = {Listed(Mapped(group.jobs, [](const diff::Change& it) { return it.job().name; }))};
    return group.jobs.size() == 1 && group.jobs[0].job().unexpanded
               ? line += {Notice(" (matrix not known)")}
               : line;
  }
  OrderedMap<std::string, bool> ids;
  for (const diff::Change& change : group.jobs) ids[change.job().levels[0].job_id] = true;
  const Span names = Listed(Mapped(ids, [](const auto& it) { return it.first; }));
  if (ids.size() == group.jobs.size()) return {names};
  return {Count(std::ssize(group.jobs), "job"), " of ", names};
}

Span Files(const Group& group, const plan::Job* diff::Change::* side) {
  std::vector<std::string> files;
  for (const diff::Change& change : group.jobs) {
    const std::string& path = (change.*side)->workflow;
    AppendUnique(files, path.empty() ? "the catalog" : BaseName(path));
  }
  return Listed(files, 2);
}

Line GroupLine(const Group& group) {
  const Line on = {Faint(" on "), Listed(group.scenarios, 2)};
  if (group.kind == Kind::kChanged) {
    const Edit& edit = group.edits.front();
    Line line = JobsPhrase(group) += {Faint(" in "), Files(group, &diff::Change::after), ": "};
    line += edit.aspect == Edit::Aspect::kName && FitsInLine(group)
                ? Line{Notice("check renamed from "), Name(*edit.before)}
                : EditLine(edit, kMostInLine);
    if (group.edits.size() > 1)
      line += {Faint(absl::StrCat(" and ", group.edits.size() - 1, " like it"))};
    return ((line += {Faint(",")}) += on) += Place(edit.location);
  }
  const plan::Job& first = group.jobs[0].job();
  if (group.kind == Kind::kAdded) {
    Line line = ((Line{Good("added ")} += JobsPhrase(group)) +=
                 {Faint(" to "), Files(group, &diff::Change::after)}) += on;
    if (FitsInLine(group) && first.runner) line += {Faint("; runner "), Name(first.RunnerText())};
    return FitsInLine(group) ? line += Place(first.source()) : line;
  }
  Line line = {group.kind == Kind::kMoved ? Notice("moved ") : Bad("removed ")};
  ((line += JobsPhrase(group)) += {Faint(" from "), Files(group, &diff::Change::before)}) += on;
  if (group.kind == Kind::kMoved) {
    line += {Faint(" to "), Files(group, &diff::Change::after)};
    if (group.destinations != group.scenarios)
      line += {Faint(" on "), Listed(group.destinations, 2)};
  } else if (!group.destinations.empty()) {
    line += {Faint("; still on "), Listed(group.destinations, 2)};
  }
  return FitsInLine(group) ? line += Place(first.source()) : line;
}

int64_t CountJobs(std::span<const Group> groups, Kind kind, bool of_catalog) {
  absl::flat_hash_set<std::string> ids;
  for (const Group& group : groups) {
    for (const diff::Change& change : group.jobs) {
      if (group.kind == kind && change.job().workflow.empty() == of_catalog)
        ids.insert(change.job().Id());
    }
  }
  return std::ssize(ids);
}

}  // namespace

Item GroupItem(const Group& group) {
  Item item{GroupLine(group)};
  const bool is_rename =
      group.kind == Kind::kChanged && group.edits[0].aspect == Edit::Aspect::kName;
  for (const Edit& edit : is_rename ? std::span<const Edit>() : group.edits) {
    if (&edit != &group.edits.front() || edit.came.size() > kMostInLine + 1 ||
        edit.went.size() > kMostInLine + 1)
      item.details.push_back({EditLine(edit, 50)});
  }
  item.details = Capped(std::move(item.details), 12);
  if (!FitsInLine(group)) {
    Append(item.details, Mapped(group.jobs, JobItem));
  } else if (!is_rename) {
    Append(item.details, AboutJob(group.jobs[0]).details);
  }
  return item;
}

Line InnerEditsLine(std::span<const diff::InnerEdit> edits) {
  Groups<std::string, std::string> by_part;
  for (const auto& [job, parts] : edits) {
    for (const std::string& part : parts)
      by_part[part].push_back(
          absl::StrCat(BaseName(std::string(job->location.path())), ":", job->id));
  }
  Line line = {"Edited inside jobs: "};
  for (const auto& [part, jobs] : by_part)
    line += {line.spans.size() > 1 ? "; " : "", part, " of ", Listed(jobs)};
  return line += {"."};
}

std::string CountChanges(std::span<const Group> groups) {
  std::vector<std::string> clauses;
  for (const bool of_catalog : {false, true}) {
    std::vector<std::string> parts;
    for (const Kind kind : kKinds) {
      const int64_t count = CountJobs(groups, kind, of_catalog);
      if (count == 0) continue;
      parts.push_back(absl::StrCat(
          parts.empty() ? Count(count, of_catalog ? "catalog row" : "job") : absl::StrCat(count),
          " ", kVerbs[static_cast<int>(kind)]));
    }
    if (!parts.empty()) clauses.push_back(absl::StrJoin(parts, ", "));
  }
  return absl::StrJoin(clauses, "; ");
}

}  // namespace muster::render
