#include "lib/render/diff_jobs.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/diff/edits.h"
#include "lib/diff/groups.h"
#include "lib/diff/keys.h"
#include "lib/diff/pairing.h"
#include "lib/diff/scenario_diff.h"
#include "lib/diff/told_keys.h"
#include "lib/plan/job.h"
#include "lib/render/diff_phrases.h"
#include "lib/render/document.h"

namespace muster::render {
namespace {

using diff::Edit;
using diff::Effect;
using diff::Jobs;
using Aspect = Edit::Aspect;

// Writes an excluded path with a leading `!`, as in a `paths` filter.
std::vector<std::string> AsWritten(std::span<const std::string> terms) {
  return Mapped(terms, [](const std::string& term) {
    return absl::StrReplaceAll(term, {{"changes_outside('", "changes('!"}});
  });
}

}  // namespace

Line ValueChange(const Edit& edit) {
  const auto bare = [&](const std::string& text) {
    const bool quoted = edit.aspect == Aspect::kMatrix && text.size() > 1 && text[0] == '\'';
    return quoted ? text.substr(1, text.size() - 2) : text;
  };
  const std::string before = bare(*edit.before);
  const std::string after = bare(*edit.after);
  return before == after ? FromTo(*edit.before, *edit.after) : FromTo(before, after);
}

Line EditPhrase(const Edit& edit) {
  if (edit.aspect == Aspect::kCondition && (edit.before == "true" || edit.after == "true"))
    return edit.after == "true" ? Line{"now always runs, not only if ", Shortened(*edit.before)}
                                : Line{"now runs only if ", Shortened(*edit.after)};
  const Line subject = {edit.aspect == Aspect::kCondition ? Span("condition") : Name(edit.subject)};
  if (!edit.added_items.empty() || !edit.removed_items.empty())
    return subject + GainsAndLoses(AsWritten(edit.added_items), AsWritten(edit.removed_items));
  if (edit.aspect == Aspect::kShards && edit.before == "1")
    return {"split into ", *edit.after, " shards"};
  if (edit.aspect == Aspect::kStatus)
    return {edit.after == "RUNS" ? "now always runs" : "now depends on unknowns"};
  if (edit.aspect == Aspect::kName) return {Notice("check renamed from "), Name(*edit.before)};
  if (edit.before && edit.after) return subject + ValueChange(edit);
  return subject + (edit.after ? Line{" is now ", Shortened(*edit.after)}
                               : Line{" is no longer ", Shortened(edit.before.value_or(""))});
}

Line Named(const plan::Job& job) {
  Line name = {Shortened(job.name)};
  if (job.unexpanded) return name + Line{Notice(" (matrix not known)")};
  const plan::Coordinates values = job.unresolved ? job.AxisValues() : plan::Coordinates();
  const auto is_named = [&](const auto& it) { return absl::StrContains(job.name, it.second); };
  if (values.empty() || std::ranges::any_of(values, is_named)) return name;
  return name +
         Line{Faint(" with "), Name(Ellipsize(absl::StrCat(values[0].first, " ", values[0].second),
                                              kLongestInLine))};
}

Item JobItem(const diff::Change& change) {
  const plan::Job& job = change.job();
  Line line = Named(job);
  if (change.before == nullptr || change.after == nullptr) {
    if (job.runner) line += {Faint(" on "), Faint(job.RunnerText())};
    if (job.timeout_minutes) line += {Faint(absl::StrCat(", timeout ", *job.timeout_minutes))};
  }
  return {line};
}

Jobs JobsOf(const Effect& effect) {
  return Mapped(effect.jobs(), [](const diff::Change& it) { return &it.job(); });
}

bool FitsInLine(std::span<const plan::Job* const> jobs) {
  return jobs.size() == 1 ||
         (jobs.size() <= kMostInLine && std::ranges::all_of(jobs, [](const plan::Job* it) {
            return it->name.size() <= kLongestInLine;
          }));
}

std::vector<diff::Owner> DefinitionsOf(std::span<const plan::Job* const> jobs,
                                       const Location& edit) {
  OrderedMap<diff::Owner, bool> owners;
  for (const plan::Job* job : jobs) {
    const plan::Level* level = FindLast(
        job->levels, [&](const plan::Level& it) { return it.location.path() == edit.path(); });
    owners[job->workflow.empty() ? diff::Owner{"the catalog", job->JobIds()}
                                 : diff::OwnerOf(level != nullptr ? *level : job->levels[0])] =
        true;
  }
  return Mapped(owners, [](const auto& it) { return it.first; });
}

bool AreWhole(std::span<const plan::Job* const> jobs) {
  std::map<std::string, std::pair<size_t, size_t>> rows;  // How many are here, and how many exist.
  for (const plan::Job* job : jobs) {
    size_t all = 1;
    for (const plan::Level& level : job->levels) {
      if (level.visit == nullptr) return false;
      if (level.visit->matrix != nullptr) all *= level.visit->matrix->rows.size();
    }
    auto& [here, most] = rows[job->workflow + job->JobIds()];
    ++here;
    most = std::max(most, all);
  }
  return std::ranges::all_of(rows,
                             [](const auto& it) { return it.second.first >= it.second.second; });
}

}  // namespace muster::render
