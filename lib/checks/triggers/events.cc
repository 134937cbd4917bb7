// Checks for triggers that do not start runs as intended: odd-trigger and unknown-leader.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/check_context.h"
#include "lib/checks/finding_list.h"
#include "lib/cron/cron.h"
#include "lib/glob/glob.h"
#include "lib/plan/plan.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/library.h"
#include "lib/workflow/links.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/editable.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using workflow::GlobFilter;

// Returns how GitHub reads a misleading pattern and what to write instead, or an empty string.
std::string DescribeMisreading(const std::string& pattern, const GlobFilter& filter) {
  static const LazyRE2 kChoice = {R"(\{[^}]*,|[@!+*?]\(|\(.*\|.*\))"};
  static const LazyRE2 kAnyCharacter = {R"([^\w\]\\]\?)"};
  static const LazyRE2 kRegex = {R"(^\^|\$$|\\d|^/.*/$)"};
  const bool of_refs = !filter.key.starts_with("paths");
  if (RE2::PartialMatch(pattern, *kChoice))
    return "matches only that literal text: GitHub's filter patterns have no alternatives such as "
           "{a,b} or (a|b). Write one pattern for each";
  if (RE2::PartialMatch(pattern, *kAnyCharacter))
    return "has a `?`, which is not a wildcard in GitHub's filter patterns: it makes the character "
           "before it optional. Write `*` or `[0-9]`";
  if (RE2::PartialMatch(pattern, *kRegex))
    return "looks like a regular expression, but GitHub reads it as a filter pattern. Use only "
           "`*`, `**`, `?`, `+` and ranges such as `[0-9]`";
  if (filter.key.starts_with("branches") && pattern.starts_with(plan::kTagPrefix))
    return "never matches a branch. List it under `tags`, without `refs/tags/`";
  if (of_refs && pattern.starts_with("refs/"))
    return "never matches: branch and tag filters use the short name. Remove `refs/heads/` or "
           "`refs/tags/`";
  if (of_refs && absl::StrContains(pattern, ' '))
    return "never matches: the name of a branch or tag cannot contain a space. Write a list with "
           "one pattern for each name";
  return "";
}

// Returns the patterns that a misleading one stands for, or else the pattern itself.
std::vector<std::string> PatternsFor(const std::string& pattern, std::string_view key) {
  constexpr size_t kMostPatterns = 20;
  static const LazyRE2 kChoice = {R"(([^{(]*?)(\{[^{}]*,[^{}]*\}|@?\([^()]*\|[^()]*\))(.*))"};
  std::string start;
  std::string choice;
  std::string rest;
  if (RE2::FullMatch(pattern, *kChoice, &start, &choice, &rest)) {
    // !(a|b) and *(a|b) are more than a choice.
    if (choice[0] == '(' && start.find_last_of("!+*?") + 1 == start.size() && !start.empty())
      return {pattern};
    choice = choice.substr(0, choice.size() - 1).substr(choice[0] == '@' ? 2 : 1);
    std::vector<std::string> all;
    for (const std::string_view it : absl::StrSplit(choice, absl::ByAnyChar(",|"))) {
      Append(all, PatternsFor(absl::StrCat(start, absl::StripAsciiWhitespace(it), rest), key));
      if (all.size() > kMostPatterns || all.empty() || absl::StrContains(all.back(), '{'))
        return {pattern};
    }
    return all;
  }
  if (key.starts_with("paths") || pattern.find_first_of("{(") != std::string::npos)
    return {pattern};
  const std::string_view prefix = key.starts_with("tags") ? plan::kTagPrefix : plan::kBranchPrefix;
  return absl::StrSplit(absl::StripPrefix(pattern, prefix), absl::ByAnyChar(", "),
                        absl::SkipEmpty());
}

void OfferPatterns(const GlobFilter& filter, const glob::Glob& glob, FindingList& found) {
  std::vector<std::string> meant = PatternsFor(glob.text(), filter.key);
  if (meant.empty() || meant[0] == glob.text()) return;
  for (std::string& it : meant) it.insert(0, glob.negated() ? "!" : "");
  found.Offer(
      "Write " + Enumerate(Mapped(meant, Quote), 3),
      meant.size() == 1 ? found.At().Replace(meant[0]) : found.At().Replace(yaml::List(meant)),
      Fix::kWhenJobsRun, /*safe=*/filter.key == "paths" && !glob.negated());
}

bool RejectsAll(const std::optional<GlobFilter>& filter) {
  return filter && filter->globs.back().text() == "**" &&
         filter->globs.back().negated() != filter->ignores;
}

void CheckFilters(const workflow::Trigger& trigger, FindingList& found) {
  for (const auto* filter : {&trigger.branches, &trigger.tags, &trigger.paths}) {
    if (*filter && (*filter)->globs.empty()) return;
    for (size_t i = 0; *filter && i < (*filter)->globs.size(); ++i) {
      const std::string& pattern = (*filter)->globs[i].text();
      const std::string misreading = DescribeMisreading(pattern, **filter);
      if (misreading.empty()) continue;
      found.Note((*filter)->places[i], {{"event", trigger.name}, {"pattern", pattern}},
                 absl::StrCat(Quote(pattern), " ", misreading));
      OfferPatterns(**filter, (*filter)->globs[i], found);
    }
  }
  const bool takes_tags =
      trigger.name == plan::kPush && (trigger.tags ? !RejectsAll(trigger.tags) : !trigger.branches);
  const bool takes_branches = (trigger.branches ? !RejectsAll(trigger.branches) : !trigger.tags) &&
                              !RejectsAll(trigger.paths);
  if (takes_tags || takes_branches) return;
  const bool only_ignores_tags = !trigger.branches && trigger.tags;
  found.Note(trigger.location, {{"event", trigger.name}},
             absl::StrCat("no ", trigger.name, " event passes these filters",
                          only_ignores_tags ? ", because a trigger that filters only tags does not "
                                              "run for branches. Add `branches: ['**']`"
                                            : ". Correct them, or remove the trigger"));
  if (only_ignores_tags)
    found.Offer("Run on all branches",
                found.At().Merge(yaml::Entry("branches", yaml::List({"**"}))), Fix::kWhenJobsRun);
}

void CheckCron(const workflow::Schedule& schedule, FindingList& found) {
  const cron::Cron& cron = schedule.cron;
  const auto note = [&](std::string_view what) {
    found.Note(schedule.location, {{"cron", cron.text()}},
               absl::StrCat("the cron ", Quote(cron.text()), " ", what));
  };
  if (cron.FiresEveryMinute()) {
    const std::string meant = "17" + cron.text().substr(cron.text().find(' '));
    note(
        "matches every minute of its hours, so it starts a run every 5 minutes. Put one minute in "
        "the first field, as in " +
        Quote(meant));
    found.Offer("Write " + Quote(meant), found.At().Replace(meant), Fix::kWhenJobsRun);
  } else if (cron.JoinsDays()) {
    note(
        "runs when either its day of the month or its day of the week matches, not only when both "
        "do. Keep one of them, and test the other in a step");
  } else if (cron.RunsPerDay() == 0) {
    note("never runs, because its months have no such day. Correct the day or the month");
  }
}

void CheckOddTrigger(const CheckContext& context, FindingList& found) {
  for (const workflow::Workflow* workflow : context.project.library.Usable()) {
    for (const workflow::Trigger& trigger : workflow->triggers) {
      CheckFilters(trigger, found);
      for (const workflow::Schedule& schedule : trigger.schedules) CheckCron(schedule, found);
      if (trigger.name == plan::kWorkflowRun && trigger.workflows.empty())
        found.Note(trigger.location, {{"event", trigger.name}},
                   "this workflow_run trigger never starts a run, because it names no workflow. "
                   "List the names of the workflows to follow under `workflows`");
    }
  }
}

// GitHub's own workflows have no file.
bool IsGithubs(const std::string& name) {
  return std::ranges::any_of(
      std::array{"pages-build-deployment", "pages build and deployment", "CodeQL", "Code Quality",
                 "Dependabot", "Dependency Graph", "Automatic Dependency Submission", "Copilot"},
      [&](const char* start) { return absl::StartsWithIgnoreCase(name, start); });
}

// Returns whether `name` may belong to a workflow whose `name` could not be read because of errors.
bool MayBeRefused(const std::string& name, const workflow::Workflow& follower,
                  const workflow::Library& library) {
  return std::ranges::any_of(library.roots(), [&](const workflow::Library::File* it) {
    if (!it->is_refused() || it->is_blank() || it->usable() == &follower) return false;
    if (it->usable() != nullptr && !it->usable()->name.empty()) return false;
    return it->MayMention(name.substr(0, name.find_first_of("*?+[\\'\""))) ||
           workflow::FitsWorkflowName(name, it->path);
  });
}

void CheckUnknownLeader(const CheckContext& context, FindingList& found) {
  if (context.narrowed) return;
  const std::vector<const workflow::Workflow*> workflows = context.project.library.Usable();
  for (const workflow::Workflow* follower : workflows) {
    const workflow::Trigger* trigger = follower->On(plan::kWorkflowRun);
    if (trigger == nullptr) continue;
    for (const plan::UpstreamWorkflow& upstream : trigger->upstreams) {
      if (!upstream.workflow.empty() || IsGithubs(upstream.name) ||
          MayBeRefused(upstream.name, *follower, context.project.library))
        continue;
      const auto by_file = std::ranges::find_if(
          workflows, [&](const auto* it) { return plan::NamesWorkflow(upstream.name, it->path); });
      const std::vector<std::string> titles = Mapped(workflows, &workflow::Workflow::title);
      const bool names_file = by_file != workflows.end();
      const std::string meant =
          names_file ? (*by_file)->title() : ClosestSpelling(upstream.name, titles);
      const std::string hint =
          names_file ? ". Write the `name` of the workflow in that file, " + Quote(meant)
                     : DidYouMean(upstream.name, titles);
      found.Warning(FindByName(trigger->workflows, upstream.name)->location,
                    {{"workflow", upstream.name}},
                    absl::StrCat("no workflow is named ", Quote(upstream.name),
                                 ", so this entry never starts a run",
                                 HintOr(hint, "Write the `name` of the workflow to follow")));
      if (!meant.empty())
        found.Offer("Write " + Quote(meant), found.At().Replace(meant), Fix::kWhenJobsRun);
    }
  }
}

}  // namespace

const Check kOddTrigger = {
    "odd-trigger", "A trigger's filter or cron does not do what it seems to.",
    "Filter patterns are neither shell globs nor regular expressions: they have only `*`, `**`, "
    "`?`, `+`, `[]` and `!`. A cron's fields are minute, hour, day, month and weekday.",
    CheckOddTrigger};

const Check kUnknownLeader = {
    "unknown-leader", "A workflow_run trigger names a workflow that does not exist.",
    "List the `name` of the workflow to follow, not its file.", CheckUnknownLeader};

}  // namespace muster::checks
