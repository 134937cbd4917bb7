#include "lib/actions/read_workflow.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "lib/actions/field_reader.h"
#include "lib/actions/read_job.h"
#include "lib/actions/read_triggers.h"
#include "lib/actions/reads.h"
#include "lib/actions/workflow.h"
#include "lib/base/containers.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/yaml/document.h"

namespace muster::actions {
namespace {

void ReadNeeds(const yaml::Node& jobs, Workflow& workflow, FieldReader& reader) {
  absl::flat_hash_map<std::string, size_t> positions;
  for (size_t i = 0; i < workflow.jobs.size(); ++i) positions[FoldCase(workflow.jobs[i].name)] = i;
  for (size_t i = 0; i < workflow.jobs.size(); ++i) {
    for (const Word& need : reader.Words(jobs.entries[i].value->Find("needs"), "`needs`")) {
      if (const auto found = positions.find(FoldCase(need.name)); found != positions.end()) {
        AppendUnique(workflow.jobs[i].needs, found->second);
      } else {
        reader.Error(need.location,
                     absl::StrCat("`needs` names an ",
                                  UnknownName("job", need.name, NamesOf(workflow.jobs))));
      }
    }
  }
}

void ReportCycle(const Workflow& workflow, const std::vector<size_t>& waiting,
                 FieldReader& reader) {
  // Every job that still waits needs another that does, so following them must lead to a cycle.
  const auto waits = [&](size_t job) { return waiting[job] > 0; };
  std::vector<size_t> trail;
  size_t job = *std::ranges::find_if(std::views::iota(size_t{0}), waits);
  for (; !Contains(trail, job); job = *std::ranges::find_if(workflow.jobs[job].needs, waits))
    trail.push_back(job);
  trail.erase(trail.begin(), std::ranges::find(trail, job));
  trail.push_back(job);
  reader.Error(workflow.jobs[job].location,
               "`needs` forms a cycle: " +
                   JoinMapped(trail, " -> ", [&](size_t it) { return workflow.jobs[it].name; }));
}

void OrderJobs(Workflow& workflow, FieldReader& reader) {
  std::vector<size_t> waiting(workflow.jobs.size());
  std::vector<std::vector<size_t>> dependents(workflow.jobs.size());
  for (size_t job = 0; job < workflow.jobs.size(); ++job) {
    waiting[job] = workflow.jobs[job].needs.size();
    for (const size_t need : workflow.jobs[job].needs) dependents[need].push_back(job);
    if (waiting[job] == 0) workflow.order.push_back(job);
  }
  for (size_t next = 0; next < workflow.order.size(); ++next) {
    for (const size_t dependent : dependents[workflow.order[next]]) {
      if (--waiting[dependent] == 0) workflow.order.push_back(dependent);
    }
  }
  if (workflow.order.size() < workflow.jobs.size()) ReportCycle(workflow, waiting, reader);
}

void ReadRoot(const yaml::Node& root, Workflow& workflow, FieldReader& reader) {
  if (!root.is_mapping()) {
    reader.Error(root.location, "a workflow is a mapping with `on` and `jobs`");
    return;
  }
  reader.CheckKeys(root, "on name description run-name defaults env permissions concurrency jobs");
  workflow.name = reader.Text(root.Find("name"), "`name`");
  if (const yaml::Node* on = root.Find("on")) {
    workflow.triggers = ReadTriggers(*on, reader);
  } else {
    reader.Error(root.location, "a workflow needs `on`");
  }
  workflow.concurrency = reader.ReadIfPresent(root.Find("concurrency"), Place::kWorkflow);
  workflow.permissions = reader.ReadPermissions(root.Find("permissions"));
  for (const std::string_view key : {"run-name", "env", "defaults"}) reader.Scan(root.Find(key));

  const yaml::Node* jobs = root.Find("jobs");
  if (jobs == nullptr || jobs->entries.empty()) {
    reader.Error(jobs == nullptr ? root.location : jobs->location,
                 "a workflow needs `jobs`, a mapping with at least one job");
    return;
  }
  workflow.jobs.reserve(jobs->entries.size());
  for (const yaml::Node::Entry& entry : jobs->entries)
    workflow.jobs.push_back(ReadJob(entry, root.Find("env"), reader));
  ReadNeeds(*jobs, workflow, reader);
  OrderJobs(workflow, reader);
  MarkShapingInputs(workflow);
}

}  // namespace

std::unique_ptr<Workflow> ReadWorkflow(const std::string& path, std::string_view bytes,
                                       Diagnostics& diagnostics) {
  const SourceFile* file = DecodeSource(path, bytes, diagnostics);
  if (file == nullptr) return nullptr;
  const std::unique_ptr<yaml::Document> document = yaml::Document::Parse(*file, diagnostics);
  if (document == nullptr) return nullptr;
  auto workflow = std::make_unique<Workflow>(Workflow{.path = path});
  Diagnostics found;
  FieldReader reader(*workflow, found);
  ReadRoot(document->root(), *workflow, reader);
  diagnostics.AddAll(found);
  return found.has_errors() ? nullptr : std::move(workflow);
}

}  // namespace muster::actions
