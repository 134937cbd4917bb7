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
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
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
constexpr std::array<std::string_view, 4> kTitles = {"Removed", "Added", "Moved", "Changed"};
constexpr size_t kMostScenarios = 5;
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

Items TermItems(const Edit& edit) {
  Items terms;
  for (const std::string& term : edit.came)
    terms.push_back({{Good("condition gains "), Shortened(term)}});
  terms = Capped(std::move(terms), 12);
  Append(terms, Capped(Mapped(edit.went,
                              [](const std::string& term) {
                                return Item{{Bad("condition loses "), Shortened(term)}};
                              }),
                       12));
  return terms;
}

Items EditItems(const Edit& edit) {
  if (!edit.came.empty() || !edit.went.empty()) return TermItems(edit);
  if (edit.aspect == Edit::Aspect::kShards && edit.before == "1")
    return {{{"split into ", *edit.after, " shards"}}};
  if (edit.aspect == Edit::Aspect::kStatus)
    return {{{edit.after == "RUNS" ? "now always runs" : "now depends on unknowns"}}};
  Line line = {Name(edit.subject)};
  if (edit.before && edit.after) {
    const auto [before, after] = Differing(*edit.before, *edit.after);
    line += {" ", Shortened(before), " → ", Shortened(after)};
  } else {
    line += edit.after ? Line{" is now ", Shortened(*edit.after)}
                       : Line{" is no longer ", Shortened(edit.before.value_or(""))};
  }
  return {{line += Place(edit.location)}};
}

Item JobItem(const diff::Change& change) {
  const plan::Job& job = change.job();
  Item item{{Name(job.name)}};
  if (job.unexpanded) item.line += {Notice(" (matrix not known)")};
  if (change.before == nullptr || change.after == nullptr) {
    if (job.runner) item.line += {Faint(" on "), Faint(job.RunnerText())};
    if (job.timeout_minutes) item.line += {Faint(absl::StrCat(", ", *job.timeout_minutes, " min"))};
    if (!job.condition.known()) item.line += {Notice(", depends")};
  } else if (change.before->name != job.name) {
    item.details.push_back({{Notice("check renamed from "), Name(change.before->name)}});
  }
  item.line += Place(job.source());
  return item;
}

Line Heading(const Group& group) {
  const auto place = [](const plan::Job& job, const std::vector<std::string>& scenarios) {
    return Line{job.workflow.empty() ? Span("catalog") : Name(BaseName(job.workflow)), " on ",
                Name(Enumerate(scenarios, kMostScenarios))};
  };
  const diff::Change& first = group.jobs.front();
  if (group.kind == Kind::kMoved) {
    return ((Line{"from "} += place(*first.before, group.scenarios)) += {" to "}) +=
           place(*first.after, group.destinations);
  }
  Line line = place(first.job(), group.scenarios);
  if (!group.destinations.empty())
    line += {Faint("; still on "), Faint(Enumerate(group.destinations, kMostScenarios))};
  return line;
}

// The jobs come under what happens to them, so that it is said once.
Item GroupItem(const Group& group) {
  Item item{Heading(group)};
  for (const Edit& edit : group.edits) Append(item.details, EditItems(edit));
  const Items jobs = Mapped(group.jobs, JobItem);
  if (item.details.empty()) {
    item.details = jobs;
  } else {
    item.details.push_back(
        {{Faint(absl::StrCat("in ", Count(std::ssize(jobs), "job"), ":"))}, jobs});
  }
  return item;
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

Document ChangeSections(std::span<const Group> groups) {
  Document document;
  for (const Kind kind : kKinds) {
    Items items;
    for (const Group& group : groups) {
      if (group.kind == kind) items.push_back(GroupItem(group));
    }
    if (items.empty()) continue;
    const int64_t count = CountJobs(groups, kind, false) + CountJobs(groups, kind, true);
    document.emplace_back(Section{{absl::StrCat(kTitles[static_cast<int>(kind)], " (", count, ")")},
                                  {std::move(items)},
                                  /*folded=*/true});
  }
  return document;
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
