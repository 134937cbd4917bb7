#include "lib/workflow/read_workflow.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/plan/limits.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/read_job.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/read_triggers.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {
namespace {

void ReadNeeds(const yaml::Node& jobs, Workflow& workflow, FieldReader& reader) {
  const std::vector<std::string> ids = NamesOf(workflow.jobs);
  absl::flat_hash_map<std::string, size_t> positions;
  for (size_t i = 0; i < workflow.jobs.size(); ++i) positions[FoldCase(workflow.jobs[i].name)] = i;
  for (size_t i = 0; i < workflow.jobs.size(); ++i) {
    JobSpec& job = workflow.jobs[i];
    const yaml::Node* list = jobs.entries[i].value->Find("needs");
    job.definition->needs_location = list == nullptr ? job.location : list->location;
    absl::flat_hash_set<size_t> seen;
    for (const Word& need : reader.Words(list, "`needs`")) {
      const auto found = positions.find(FoldCase(need.name));
      if (found == positions.end()) {
        reader.Error(need.location,
                     absl::StrCat("`needs` names an ", UnknownName("job", need.name, ids)));
      } else if (seen.insert(found->second).second) {
        job.needs.push_back(found->second);
        job.definition->needs.push_back(ids[found->second]);
      }
    }
    std::ranges::sort(job.definition->needs);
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
  workflow.concurrency = reader.ReadConcurrency(root.Find("concurrency"), Place::kWorkflow);
  workflow.permissions = reader.ReadPermissions(root.Find("permissions"));
  reader.Scan(root.Find("run-name"));
  workflow.env = reader.ReadBindings(root.Find("env"), "`env`", Place::kElsewhere);
  workflow.defaults = ReadDefaults(root.Find("defaults"), reader);

  const yaml::Node* jobs = root.Find("jobs");
  if (jobs == nullptr || jobs->entries.empty()) {
    reader.Error(jobs == nullptr ? root.location : jobs->location,
                 "a workflow needs `jobs`, a mapping with at least one job");
    return;
  }
  if (jobs->entries.size() > plan::kMaxJobsPerFile) {
    reader.Error(jobs->location,
                 absl::StrCat("Muster reads at most ", plan::kMaxJobsPerFile, " jobs in one file"));
    return;
  }
  workflow.jobs.reserve(jobs->entries.size());
  for (const yaml::Node::Entry& entry : jobs->entries)
    workflow.jobs.push_back(ReadJob(entry, root, reader));
  ReadNeeds(*jobs, workflow, reader);
  OrderJobs(workflow, reader);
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

}  // namespace muster::workflow
