#include "lib/render/jobs_page.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/wording.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/plan/job_group.h"
#include "lib/plan/plan.h"
#include "lib/render/document.h"
#include "lib/render/job_drawing.h"
#include "lib/render/job_graph.h"
#include "lib/render/jobs_page_template.h"
#include "lib/render/jobs_report.h"
#include "lib/render/json.h"
#include "lib/render/phrases.h"

namespace muster::render {
namespace {

using plan::Job;

// Texts that scenarios share are stored once, and referred to by their position.
class Texts {
 public:
  size_t Add(const std::string& text) {
    const auto [entry, is_new] = positions_.try_emplace(text, list_.size());
    if (is_new) list_.push_back(entry->first);
    return entry->second;
  }

  const Json& list() const { return list_; }

 private:
  absl::flat_hash_map<std::string, size_t> positions_;
  Json list_ = Json::array();
};

// Lists a node's rows under the reasons that they share, and then the rows that are left out.
std::string RowsHtml(const plan::JobGroup& group, const plan::Run& run) {
  OrderedMap<std::string, plan::SharedJobs> by_reasons;
  for (const Job* job : group.jobs)
    by_reasons[ToHtml({ReasonItems(job->reasons)})].emplace_back(*job);
  std::string html;
  for (const auto& [reasons, jobs] : by_reasons)
    absl::StrAppend(&html, reasons, ToHtml({JobsTable(GroupJobs(jobs, plan::Grouping::kByRow))}));
  Items absent;
  for (const Job& job : run.absent) {
    if (job.JobIds() == group.job_ids)
      absent.push_back({{Name(job.name)}, ReasonItems(job.reasons)});
  }
  if (!absent.empty())
    html += ToHtml(
        {Section{{Count(std::ssize(absent), "row"), " left out"}, {absent}, /*folded=*/true}});
  return html;
}

// Returns the names and runners of a node's rows, for the search box.
std::string WordsOf(const plan::JobGroup& group) {
  return JoinMapped(group.jobs, "\n",
                    [](const Job* it) { return absl::StrCat(it->name, "\n", it->RunnerText()); });
}

// Adds each workflow's part of a plan: its nodes if it starts, and else the reason.
void AddRuns(const plan::Plan& plan, size_t scenario, OrderedMap<std::string, Json>& workflows,
             Texts& texts) {
  constexpr std::array kClasses = {"runs", "depends", "skipped"};
  const JobGraph graph = GraphOf(plan);
  std::vector<std::vector<std::string>> needs(graph.nodes.size());
  for (const JobGraph::Edge& edge : graph.edges)
    needs[edge.to].push_back(graph.nodes[edge.from].group.job_ids);
  std::map<std::string, Json> nodes;
  for (size_t i = 0; const JobGraph::Node& node : graph.nodes) {
    const plan::JobGroup& group = node.group;
    const std::string note = NoteOf(node);
    nodes[group.first().workflow].push_back(
        {{"id", group.job_ids},
         {"name", Printable(group.Name())},
         {"place",
          JoinMapped(group.first().levels, "\n",
                     [](const plan::Level& it) { return Printable(it.location.FileAndLine()); })},
         {"status", kClasses.at(static_cast<size_t>(node.mark))},
         {"note", note.empty() ? StatusText(group.tally) : note},
         {"needs", needs[i++]},
         {"words", texts.Add(WordsOf(group))},
         {"rows", texts.Add(RowsHtml(group, *plan.RunOf(group.first().workflow)))}});
  }
  for (const plan::Run& run : plan.runs) {
    Json& workflow = workflows[run.workflow];
    workflow["path"] = Printable(run.workflow);
    workflow["name"] = Printable(run.name);
    if (const auto found = nodes.find(run.workflow); found != nodes.end()) {
      workflow["runs"].push_back({{"scenario", scenario}, {"nodes", std::move(found->second)}});
      continue;
    }
    plan::Reason reason = run.reason;
    if (run.problems.has_errors())
      reason = {"the run fails: " + run.problems.all().front().message,
                run.problems.all().front().location};
    if (run.refusal) reason = {run.refusal->message, run.refusal->location};
    workflow["absent"].push_back(
        {{"scenario", scenario}, {"why", texts.Add(ToHtml({ReasonItems({&reason, 1})}))}});
  }
}

}  // namespace

std::string JobsPage(const std::optional<std::string>& repository,
                     std::span<const plan::Plan> plans, const Diagnostics& caveats,
                     const ListOptions& options) {
  Json data = {{"scenarios", Json::array()}, {"workflows", Json::array()}};
  OrderedMap<std::string, Json> workflows;
  Texts texts;
  for (size_t i = 0; i < plans.size(); ++i) {
    Document summary = SummaryDocument(plans[i], options);
    std::ranges::rotate(summary, summary.end() - 1);  // A page has the conclusion first.
    data["scenarios"].push_back(
        {{"name", Printable(plans[i].scenario.name)}, {"summary", ToHtml(summary)}});
    AddRuns(plans[i], i, workflows, texts);
  }
  for (auto& [path, workflow] : workflows) {
    if (workflow.contains("runs")) data["workflows"].push_back(std::move(workflow));
  }
  data["texts"] = texts.list();
  const std::string json =
      data.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
  const Document notes = {Section{{Bad("This page may be incomplete")}, {CaveatItems(caveats)}}};
  return absl::StrReplaceAll(
      kJobsPage, {{"{title}", HtmlText(repository ? "CI of " + *repository : "CI jobs")},
                  {"{caveats}", caveats.all().empty() ? "" : ToHtml(notes)},
                  // Without `<`, no text can end the element that holds the data.
                  {"{data}", absl::StrReplaceAll(json, {{"<", "\\u003c"}, {"##[", "##\\u005b"}})}});
}

}  // namespace muster::render
