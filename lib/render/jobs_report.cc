#include "lib/render/jobs_report.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/plan/job.h"
#include "lib/plan/job_group.h"
#include "lib/plan/plan.h"
#include "lib/plan/replay.h"
#include "lib/plan/scenario.h"
#include "lib/planner/why.h"
#include "lib/render/document.h"
#include "lib/render/job_drawing.h"
#include "lib/render/job_json.h"
#include "lib/render/jobs_causes.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::render {

using plan::Job;
using plan::JobGroup;
using plan::Status;
using plan::Tally;

Document ReplayDocument(const plan::Replay& replay) {
  const int64_t runs = replay.Total(&plan::Replay::Count::runs);
  const int64_t depends = replay.Total(&plan::Replay::Count::depends);
  // Jobs that are as frequent as each other share a row.
  std::map<std::tuple<int, int, std::string>, std::vector<std::string>> rows;
  for (const auto& [id, count] : replay.jobs) {
    rows[{-count.runs, -count.depends, BaseName(count.workflow)}].push_back(count.name);
  }
  const auto mean = [&](int64_t sum) {
    return absl::StrFormat("%.1f", static_cast<double>(sum) / replay.commits);
  };
  Document document = {
      Line{Strong(absl::StrCat("The last ", Count(replay.commits, "commit"))), ", each as a ",
           Name(replay.scenario), ", would run ", Strong(mean(runs) + " jobs"), " on average",
           depends > 0 ? absl::StrCat(", and ", mean(depends), " more may run.") : "."}};
  Table table{.titles = {"runs>", "may run>", "jobs>", "workflow", "names"}};
  for (const auto& [key, names] : rows) {
    const auto& [less_runs, less_depends, workflow] = key;
    table.rows.push_back({Thousands(-less_runs), Thousands(-less_depends),
                          Thousands(std::ssize(names)), Name(workflow), Name(Enumerate(names, 2))});
  }
  if (!rows.empty()) document.emplace_back(std::move(table));
  return document;
}

Json ReplayJson(const plan::Replay& replay) {
  return {{"scenario", replay.scenario},
          {"commits", replay.commits},
          {"jobs", JsonArray(replay.jobs, [](const auto& it) {
             const auto& [id, count] = it;
             return Json{{"id", id},
                         {"workflow", count.workflow},
                         {"name", count.name},
                         {"runs", count.runs},
                         {"depends", count.depends}};
           })}};
}

namespace {

Span StatusSpan(std::optional<Status> status) {
  if (!status) return Bad("absent");
  if (status == Status::kRuns) return Good("runs");
  return status == Status::kDepends ? Notice("depends") : Faint("skipped");
}

Span KnownOr(const std::string& text) {
  return Name(text.empty() ? kUnknownCell : Ellipsize(text, 60));
}

Span StatusSpan(const JobGroup& group) {
  const bool is_alike = std::ranges::all_of(
      group.jobs, [&](const Job* it) { return it->status == group.first().status; });
  return is_alike ? StatusSpan(group.first().status) : Notice(StatusText(group.tally));
}

// Returns the cells for the runners and the timeouts of the jobs that are not skipped.
std::vector<Span> SettingCells(const JobGroup& group) {
  std::set<std::string> runners;
  std::set<std::optional<int>> timeouts;
  for (const Job* job : group.jobs) {
    if (job->status == Status::kSkipped) continue;
    runners.insert(job->RunnerText());
    timeouts.insert(job->timeout_minutes);
  }
  if (runners.empty()) return {"", ""};
  std::string minutes(kUnknownCell);
  if (const std::optional<int> least = *timeouts.begin())
    minutes = timeouts.size() == 1 ? absl::StrCat(*least)
                                   : absl::StrCat(*least, "-", timeouts.rbegin()->value_or(0));
  return {runners.size() == 1 ? KnownOr(*runners.begin()) : Count(std::ssize(runners), "runner"),
          minutes};
}

// Adds a group's line, which starts with `cells`. The last column is there only if a line needs it.
void AddRow(const JobGroup& group, std::vector<Span> cells, const std::string& depends_on,
            Table& table) {
  Append(cells, SettingCells(group));
  if (!depends_on.empty()) cells.push_back(Name(depends_on));
  if (cells.size() > table.titles.size()) {
    table.titles.emplace_back("depends on");
    for (std::vector<Span>& row : table.rows) row.emplace_back("");
  }
  cells.resize(table.titles.size(), "");
  table.rows.push_back(std::move(cells));
}

Table FoldedTable(std::span<const JobGroup> groups) {
  Table table{.titles = {"status", "name", "jobs>", "runner", "timeout>"}};
  for (const JobGroup& group : groups) {
    // A skipped job's matrix is not evaluated, so it has no count.
    std::string count =
        group.is_matrix || group.tally.skipped == 0 ? Thousands(std::ssize(group.jobs)) : "";
    if (group.tally.unexpanded > 0) count = kUnknownCell;
    AddRow(group, {StatusSpan(group), Name(group.Name()), count},
           Enumerate(CausesOf(group.jobs), 3), table);
  }
  return table;
}

Section RunnerTotals(const plan::SharedJobs& jobs, bool is_folded) {
  constexpr size_t kMostFoldedRunners = 10;
  std::map<std::string, Tally> by_runner;
  for (const Job& job : jobs) {
    if (job.counts()) by_runner[job.runner ? job.RunnerText() : ""].Add(job);
  }
  std::vector<std::pair<std::string, Tally>> sorted(by_runner.begin(), by_runner.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto& entry) { return entry.second.jobs(); });
  while (is_folded && sorted.size() > kMostFoldedRunners + 1) {
    const Tally last = sorted.back().second;
    sorted.pop_back();
    auto& [name, others] = sorted.back();
    name = Count(std::ssize(by_runner) - std::ssize(sorted) + 1, "other runner");
    others.runs += last.runs;
    others.depends += last.depends;
  }
  Table table{.titles = {"runner", "runs>", "depends>"}};
  for (const auto& [runner, tally] : sorted)
    table.rows.push_back({KnownOr(runner), Thousands(tally.runs), Thousands(tally.depends)});
  return {{"Totals by runner"}, {std::move(table)}};
}

expr::Sources UnknownsOf(const plan::Plan& plan) {
  expr::SourceCollector all;
  for (const Job& job : plan.jobs) {
    all.Add(job.unevaluated_for);
    all.Add(job.condition);
    all.Add(job.hidden_by);
  }
  return all.Distinct();
}

Line Conclusion(const plan::Plan& plan) {
  const Tally tally = Tally::Of(plan.jobs);
  if (plan.jobs.empty()) return {"No job starts on ", Name(plan.scenario.name), "."};
  if (const std::optional<Line> counts = WithOneCondition(plan)) {
    Line line = {"On ", Name(plan.scenario.name), ", "};
    line += *counts;
    return line += {tally.skipped > 0
                        ? absl::StrCat("; ", Count(tally.skipped, "is skipped", "are skipped"), ".")
                        : "."};
  }
  std::vector<std::string> parts = {Count(tally.runs, "job runs", "jobs run")};
  if (tally.depends > 0)
    parts.push_back(Count(tally.depends, "depends", "depend") + " on unknowns");
  if (tally.skipped > 0) parts.push_back(Count(tally.skipped, "is skipped", "are skipped"));
  if (tally.unexpanded > 0)
    parts.push_back(Count(tally.unexpanded, "matrix is", "matrices are") + " not known");
  return {"On ", Name(plan.scenario.name), ", ", Strong(Enumerate(parts)), "."};
}

std::string CountsText(const Tally& tally) {
  std::string text = Count(tally.runs, "job runs", "jobs run");
  if (tally.depends > 0) absl::StrAppend(&text, ", ", tally.depends, " may run");
  if (tally.unexpanded > 0)
    absl::StrAppend(&text, ", ", Count(tally.unexpanded, "matrix is", "matrices are"),
                    " not known");
  return text;
}

}  // namespace

bool IsFolded(const plan::Plan& plan, const ListOptions& options) {
  constexpr size_t kMostUnfoldedJobs = 40;
  return !options.all && plan.jobs.size() > kMostUnfoldedJobs;
}

Table JobsTable(std::span<const JobGroup> rows) {
  Table table{.titles = {"status", "name", "runner", "timeout>"}};
  for (const JobGroup& row : rows) {
    const Job& job = row.first();
    const expr::Sources sources =
        job.status == Status::kDepends ? job.DependsOn() : expr::Sources();
    AddRow(row, {StatusSpan(job.status), Name(job.unexpanded ? job.name + " (...)" : job.name)},
           Enumerate(Mapped(sources, [](const auto& it) { return Ellipsize(it->name, 80); }), 2),
           table);
  }
  return table;
}

Document SummaryDocument(const plan::Plan& plan, const ListOptions& options) {
  Document document = CausesDocument(plan, 6);
  // A short list with one kind of unknown has named its flag already.
  if (const auto best = FindBestFlag({&plan, 1}, options.fetched);
      best && (!best->is_only || IsFolded(plan, options)))
    document.emplace_back(BestFlagLine(*best));
  document.emplace_back(Conclusion(plan));
  return document;
}

Document OverviewDocument(const plan::Plan& plan) {
  constexpr size_t kMostWorkflows = 5;
  std::map<std::string, Tally> by_workflow;
  for (const Job& job : plan.jobs) {
    if (job.status != Status::kSkipped) by_workflow[BaseName(job.workflow)].Add(job);
  }
  std::vector<std::pair<std::string, Tally>> largest(by_workflow.begin(), by_workflow.end());
  std::ranges::stable_sort(largest, std::greater(), [](const auto& it) {
    return std::pair(it.second.runs, it.second.depends);
  });
  const Items items = Mapped(
      largest, [](const auto& it) { return Item{{Name(it.first), ": ", CountsText(it.second)}}; });
  Line title = {"On a pull request, "};
  title += WithOneCondition(plan).value_or(Line{CountsText(Tally::Of(plan.jobs))});
  Document document = {Section{title, {Capped(items, kMostWorkflows)}}};
  Append(document, CausesDocument(plan, 3));
  return document;
}

Document JobsDocument(const plan::Plan& plan, const ListOptions& options) {
  const bool is_folded = IsFolded(plan, options);
  Groups<std::string, JobGroup> by_workflow;
  for (JobGroup& group :
       GroupJobs(plan.jobs, is_folded ? plan::Grouping::kByMatrix : plan::Grouping::kByRow))
    by_workflow[group.first().workflow.empty() ? group.job_ids : group.first().workflow].push_back(
        std::move(group));
  const expr::Sources unknowns = UnknownsOf(plan);

  Document document;
  for (const auto& [workflow, groups] : by_workflow)
    document.emplace_back(
        Section{{Name(workflow)}, {is_folded ? FoldedTable(groups) : JobsTable(groups)}});
  if (is_folded)
    document.emplace_back(
        Line{Faint("A matrix has one line here. "), Name("--all"), Faint(" lists every row.")});

  if (Tally::Of(plan.jobs).jobs() > 0) document.emplace_back(RunnerTotals(plan.jobs, is_folded));
  if (!unknowns.empty()) document.emplace_back(Section{{"Unknowns"}, {UnknownItems(unknowns, 30)}});
  Append(document, ObservedDocument({&plan, 1}));
  if (plan::IsPullRequest(plan.scenario.event) && plan.scenario.matrix.empty() &&
      !plan.jobs.empty()) {
    document.emplace_back(Line{
        Faint(absl::StrCat("Assumed, unless a flag says otherwise: the pull request is from ",
                           plan.scenario.from_fork ? "a contributor, on a branch of a fork"
                                                   : "a member, on a branch of this repository",
                           ", has a plain title, description, branch name and commits, has no "
                           "label, and is not a draft."))});
  }

  return document;
}

Document AlsoStartedDocument(const plan::Plan& plan) {
  std::vector<std::string> workflows;
  for (const Job& job : plan.jobs) {
    if (job.status != Status::kSkipped) AppendUnique(workflows, BaseName(job.workflow));
  }
  if (workflows.empty()) return {};
  return {Line{"A pull request also starts ", Name(Enumerate(workflows, 4)),
               "; list their jobs with ", Name("-e " + plan.scenario.event), "."}};
}

Document ScenariosDocument(std::span<const plan::Plan> plans, const ListOptions& options) {
  if (plans.empty()) return {Line{"No workflow here has an event that starts it."}};
  Table table{.titles = {"scenario", "runs>", "depends>", "skipped>", "unknown matrices>"}};
  for (const plan::Plan& plan : plans) {
    const Tally tally = Tally::Of(plan.jobs);
    table.rows.push_back({Name(plan.scenario.name), Thousands(tally.runs), Thousands(tally.depends),
                          Thousands(tally.skipped), Thousands(tally.unexpanded)});
  }
  Document document = {std::move(table)};
  expr::Sources unknowns;
  for (const plan::Plan& plan : plans) expr::MergeSources(unknowns, UnknownsOf(plan));
  Append(document, ObservedDocument(plans));
  Append(document, StepsDocument(unknowns));
  if (const auto best = FindBestFlag(plans, options.fetched))
    document.emplace_back(BestFlagLine(*best));
  document.emplace_back(Line{Faint("List one scenario's jobs with --scenario NAME or -e EVENT.")});
  return document;
}

Json JobsJson(std::span<const plan::Plan> plans) {
  Json json = {{"scenarios", Json::array()}, {"jobs", Json::array()}, {"unknowns", Json::array()}};
  for (const plan::Plan& plan : plans) {
    const Tally tally = Tally::Of(plan.jobs);
    Json scenario = ScenarioJson(plan.scenario);
    scenario.update({{"runs", tally.runs},
                     {"depends", tally.depends},
                     {"skipped", tally.skipped},
                     {"unexpanded", tally.unexpanded}});
    json["scenarios"].push_back(std::move(scenario));
    for (const auto& source : UnknownsOf(plan)) {
      json["unknowns"].push_back(SourceJson(*source));
      json["unknowns"].back()["scenario"] = plan.scenario.name;
    }
    const plan::Graph graph(plan);
    for (const Job& job : plan.jobs) {
      json["jobs"].push_back(JobJson(job, graph));
      json["jobs"].back()["scenario"] = plan.scenario.name;
    }
  }
  json["observed"] = ObservedJson(plans);
  return json;
}

Document AnswersDocument(std::span<const planner::Answer> answers) {
  constexpr size_t kMostNames = 12;
  Groups<std::pair<std::string, std::vector<std::string>>, Item> by_jobs;
  for (const planner::Answer& answer : answers) {
    by_jobs[{answer.workflow, answer.names}].push_back(
        {{StatusSpan(answer.status), " on ", Name(Enumerate(answer.scenarios, 4))},
         ReasonItems(answer.reasons)});
  }
  Document document;
  for (const auto& [subject, statuses] : by_jobs) {
    const auto& [workflow, names] = subject;
    Items items = Capped(Mapped(names, [](const std::string& name) { return Item{{Name(name)}}; }),
                         kMostNames);
    items.back().details = statuses;
    document.emplace_back(Section{{Name(workflow)}, {std::move(items)}});
  }
  return document;
}

std::string AnswersJson(std::span<const planner::Answer> answers) {
  return Dump({{"answers", JsonArray(answers, [](const planner::Answer& answer) {
                  return Json{{"workflow", answer.workflow},
                              {"names", answer.names},
                              {"scenarios", answer.scenarios},
                              {"status", answer.status ? plan::NameOf(*answer.status) : "ABSENT"},
                              {"reasons", JsonArray(answer.reasons, ReasonJson)}};
                })}});
}

}  // namespace muster::render
