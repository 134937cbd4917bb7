#include "lib/workflow/read_workflow.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/decode.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/plan/limits.h"
#include "lib/workflow/conform.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/read_job.h"
#include "lib/workflow/read_needs.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/read_triggers.h"
#include "lib/workflow/recovery.h"
#include "lib/workflow/schema.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {
namespace {

constexpr size_t kMaxWorkflowBytes = 512'000;

void ReadRoot(const yaml::Node& root, Workflow& workflow, FieldReader& reader) {
  workflow.name = TextOf(root.Find("name"));
  if (const yaml::Node* on = root.Find("on")) workflow.triggers = ReadTriggers(*on, reader);
  workflow.concurrency = reader.ReadConcurrency(root.Find("concurrency"));
  workflow.permissions = ReadPermissions(root.Find("permissions"));
  workflow.env = reader.ReadBindings(root.Find("env"), FieldReader::Role::kAtRunTime);
  workflow.defaults = ReadDefaults(root.Find("defaults"), reader);
  const yaml::Node* jobs = root.Find("jobs");
  if (jobs == nullptr) return;
  if (jobs->entries.empty())
    reader.Error(jobs->location.FirstLine(), "a workflow needs at least one job");
  if (jobs->entries.size() > plan::kMaxJobsPerFile) {
    reader.Error(jobs->location.FirstLine(),
                 absl::StrCat("Muster reads at most ", plan::kMaxJobsPerFile, " jobs in one file"));
    return;
  }
  workflow.jobs.reserve(jobs->entries.size());
  for (const yaml::Node::Entry& entry : jobs->entries)
    workflow.jobs.push_back(ReadJob(entry, root, reader));
  ReadNeeds(*jobs, workflow, reader);
}

}  // namespace

std::unique_ptr<Workflow> ReadWorkflow(const std::string& path, std::string_view bytes,
                                       Diagnostics& diagnostics) {
  if (bytes.size() > kMaxWorkflowBytes) {
    const auto unread = std::make_shared<SourceFile>(path, "");
    diagnostics.Error(Location::WholeFile(*unread),
                      absl::StrCat("this file has ", bytes.size(),
                                   " bytes, and GitHub starts no run of one that has more than ",
                                   kMaxWorkflowBytes));
    return nullptr;
  }
  const std::shared_ptr<const SourceFile> file = DecodeSource(path, bytes, diagnostics);
  if (file == nullptr) return nullptr;
  Diagnostics of_yaml;
  const std::shared_ptr<const yaml::Document> document =
      yaml::Document::Parse(*file, of_yaml, /*recover=*/true);
  if (document == nullptr) {
    diagnostics.AddAll(of_yaml);
    return nullptr;
  }

  auto workflow =
      std::make_unique<Workflow>(Workflow{.path = path, .source = file, .document = document});
  Diagnostics found;
  FieldReader reader(Conform(document->root(), WorkflowShape(), found), found);
  ReadRoot(document->root(), *workflow, reader);
  std::move(reader).Finish(*workflow);

  // What is wrong with a value that YAML lost follows from that.
  absl::flat_hash_set<int> lost;
  for (const Diagnostic& mistake : of_yaml.all()) lost.insert(mistake.location.line());
  std::vector<Diagnostic> in_order = of_yaml.all();
  for (const Diagnostic& problem : found.all()) {
    if (!lost.contains(problem.location.line())) in_order.push_back(problem);
  }
  std::ranges::stable_sort(in_order, {}, [](const Diagnostic& it) { return it.location.line(); });
  for (Diagnostic& problem : in_order) diagnostics.Add(std::move(problem));
  found.AddAll(of_yaml);
  if (found.has_errors()) Recover(found, *workflow);
  return workflow;
}

}  // namespace muster::workflow
