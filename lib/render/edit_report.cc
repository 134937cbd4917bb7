#include "lib/render/edit_report.h"

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/patch.h"
#include "lib/base/wording.h"
#include "lib/cost/ledger.h"
#include "lib/cost/report.h"
#include "lib/cost/timeouts.h"
#include "lib/cost/usage.h"
#include "lib/diff/groups.h"
#include "lib/diff/report.h"
#include "lib/edit/request.h"
#include "lib/edit/target.h"
#include "lib/edit/verdict.h"
#include "lib/history/history.h"
#include "lib/render/cost_savings.h"
#include "lib/render/coverage_items.h"
#include "lib/render/diff_changes.h"
#include "lib/render/diff_phrases.h"
#include "lib/render/document.h"
#include "lib/render/phrases.h"
#include "lib/render/spend_phrases.h"

namespace muster::render {
namespace {

Line Title(const Edited& edited) {
  const edit::Request& request = edited.request;
  Line line = request.timeout_minutes
                  ? Line{"Give ", Name(edited.target.name),
                         absl::StrCat(" a timeout of ", *request.timeout_minutes, " minutes")}
                  : Line{"Exclude ", Name(edited.target.name)};
  if (request.event) line += {" on ", Name(*request.event)};
  if (request.review_by) line += {" until ", absl::FormatCivilTime(*request.review_by)};
  return line;
}

Items Evidence(const cost::Report& costs, const edit::Target& target) {
  const auto is_target = [&](const cost::Series& series) {
    return series.job != nullptr && target.Has(*series.job);
  };
  Items facts;
  for (const cost::NeverFinishingJob& stuck : costs.timeouts.never_finishing) {
    if (is_target(*stuck.series)) Append(facts, NeverFinishingFacts(costs, stuck));
  }
  if (!facts.empty()) return facts;
  cost::UsageCounter counter;
  int64_t failed = 0;
  for (const cost::Series& series : costs.ledger.series) {
    for (const cost::Entry* entry :
         is_target(series) ? series.entries : std::span<const cost::Entry* const>()) {
      counter.Add(*entry);
      failed += entry->job->result == history::Result::kFailure ? 1 : 0;
    }
  }
  const cost::Usage usage = std::move(counter).Finish();
  if (usage.jobs == 0) return {{{"The history has no run of this job."}}};
  return {
      {{"In ", Count(costs.ledger.history.days, "day"), " it ran ", Count(usage.jobs, "time"),
        ", failed ", Count(failed, "time"), " and was killed at its limit ",
        Count(usage.killed, "time"), ". It takes ", DailyUsage(usage, costs.ledger.days()), "."}}};
}

Items WhatChanges(const diff::Report& effect) {
  return Mapped(GroupStatements(effect.groups),
                [](const Statement& it) { return Item{it.item.line}; });
}

Items WhatStillRuns(const Edited& edited) {
  Items items = Mapped(edited.effect.remainders, RemainderItem);
  for (const diff::Group& group : edited.effect.groups) {
    if (!group.removed.empty() && !group.elsewhere.empty() && items.empty())
      items.push_back({Line{"It still runs on "} + Listed(group.elsewhere) + Line{"."}});
  }
  items.push_back({{"Every other job runs as before."}});
  return items;
}

Line HowItWasChecked(const diff::Report& effect) {
  return {"Muster compared the jobs before and after in ",
          Count(std::ssize(effect.after), "scenario"),
          ". No other job changes, and validate finds nothing new. ",
          effect.knows_required_checks
              ? "No required check is lost. "
              : "It was not told which checks are required (--required-check). ",
          kCoversJobGraph};
}

}  // namespace

std::vector<std::string> CautionSentences(const Edited& edited) {
  const edit::Cautions cautions = edit::CautionsOf(edited.effect, edited.target, edited.request);
  std::vector<std::string> sentences = Mapped(cautions.see_it_skipped, [](const std::string& job) {
    return absl::StrCat("Job ", Quote(job),
                        " still runs, and now gets the result 'skipped' from a job that it needs. "
                        "Check that its steps accept that.");
  });
  if (cautions.runner_limit)
    sentences.push_back(absl::StrCat("GitHub stops the job after ", *cautions.runner_limit,
                                     " minutes on its hosted runner, whatever its timeout is."));
  return sentences;
}

Document EditDocument(const Edited& edited) {
  Document document = {
      Line{Strong("Edited "), Name(Enumerate(Mapped(edited.changes, &FileChange::path))), "."},
      WhatChanges(edited.effect)};
  if (!edited.effect.remainders.empty())
    document.emplace_back(
        Section{{"What still runs"}, {Mapped(edited.effect.remainders, RemainderItem)}});
  document.emplace_back(HowItWasChecked(edited.effect));
  return document;
}

Document PullRequestDocument(const Edited& edited) {
  const edit::Request& request = edited.request;
  Items why = edited.costs != nullptr ? Evidence(*edited.costs, edited.target) : Items();
  if (!request.reason.empty()) why.insert(why.begin(), {{request.reason}});
  if (!request.issue.empty())
    why.push_back({{"Tracked in ", Span(Style::kIssue, request.issue), "."}});
  Document document = {Title(edited) += {"."}};
  if (!why.empty())
    document.emplace_back(Section{{request.is_temporary() ? "What is broken" : "Why"}, {why}});
  document.emplace_back(Section{
      {"The edit"}, {WhatChanges(edited.effect), Snippet{Patch(Mapped(edited.changes, AsText))}}});
  if (!request.timeout_minutes)
    document.emplace_back(Section{{"What still runs"}, {WhatStillRuns(edited)}});
  document.emplace_back(Section{{"How it was checked"}, {HowItWasChecked(edited.effect)}});
  for (const std::string& sentence : CautionSentences(edited))
    document.emplace_back(Line{sentence});
  if (request.review_by) {
    document.emplace_back(
        Section{{"When to revert it"},
                {Line{"Once ", Span(Style::kIssue, request.issue), " is fixed. After ",
                      absl::FormatCivilTime(*request.review_by), ", ", Name("muster validate"),
                      " reports it as ", Name("expired-exclude"), ", and ",
                      Name("--fix --unsafe-fixes"), " brings the job back."}}});
  }
  return document;
}

}  // namespace muster::render
