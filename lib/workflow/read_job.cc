#include "lib/workflow/read_job.h"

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
#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/base/containers.h"
#include "lib/base/diagnostics.h"
#include "lib/base/path.h"
#include "lib/base/source.h"
#include "lib/base/spelling_fix.h"
#include "lib/base/text_edit.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/syntax.h"
#include "lib/expr/value.h"
#include "lib/host/snapshot.h"
#include "lib/plan/definition.h"
#include "lib/plan/job.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/job_fields.h"
#include "lib/workflow/matrix.h"
#include "lib/workflow/read_steps.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"
#include "lib/yaml/editable.h"

namespace muster::workflow {
namespace {

using expr::Value;

void LinkNeeds(const yaml::Node& jobs, Workflow& workflow, FieldReader& reader) {
  const std::vector<std::string> ids = NamesOf(workflow.jobs);
  absl::flat_hash_map<std::string, size_t> positions;
  for (size_t i = 0; i < workflow.jobs.size(); ++i) positions[FoldCase(workflow.jobs[i].name)] = i;
  for (size_t i = 0; i < workflow.jobs.size(); ++i) {
    JobSpec& job = workflow.jobs[i];
    const yaml::Node* list = jobs.entries[i].value->Find("needs");
    job.definition->needs_location = list == nullptr ? job.location : list->location;
    absl::flat_hash_set<size_t> seen;
    for (const Word& need : WordsOf(list)) {
      const auto found = positions.find(FoldCase(need.name));
      if (found == positions.end()) {
        reader.Unknown(Severity::kError, need, ids,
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

void FindIndirectNeeds(const Workflow& workflow, JobSpec& job, FieldReader& reader) {
  job.condition->expression->Walk([&](const expr::Node& node) {
    if (node.kind != expr::Node::Kind::kIndex || !node.operands[0].IsPath("needs")) return;
    const std::string name = expr::ToText(node.operands[1].literal);
    if (std::ranges::any_of(
            job.needs, [&](size_t need) { return EqualsFolded(workflow.jobs[need].name, name); }))
      return;
    const JobSpec* named = FindFolded(workflow.jobs, name);
    if (named == nullptr) return;
    const size_t position = named - workflow.jobs.data();
    if (Contains(job.indirect_needs, position) || !Contains(workflow.AncestorsOf(job), position))
      return;
    job.indirect_needs.push_back(position);
    const TextEdits edits = yaml::Editable(*workflow.document, job.location)
                                .Merge(yaml::Entry("needs", yaml::List({named->name})));
    reader.Add(
        {Severity::kWarning, node.location,
         absl::StrCat("job ", Quote(job.name), " needs ", Quote(named->name),
                      " only through another job, and GitHub does not promise that its "
                      "`if` sees that one; list it in `needs`"),
         nullptr,
         std::make_shared<Fix>(absl::StrCat("Make ", Quote(job.name), " need ", Quote(named->name)),
                               edits, false, Fix::kNeeds)});
  });
}

}  // namespace

void ReadNeeds(const yaml::Node& jobs, Workflow& workflow, FieldReader& reader) {
  LinkNeeds(jobs, workflow, reader);
  OrderJobs(workflow, reader);
  for (JobSpec& job : workflow.jobs) {
    if (job.condition && job.condition->expression != nullptr)
      FindIndirectNeeds(workflow, job, reader);
  }
}

namespace {

// Returns the fix for the key of an exclude whose value is blamed, if it is a misspelt axis.
std::shared_ptr<const Fix> ExcludeKeyFix(const yaml::Node* matrix, const Location& blame) {
  const yaml::Node* excludes = matrix == nullptr ? nullptr : matrix->Find("exclude");
  if (excludes == nullptr) return nullptr;
  for (const yaml::Node* exclude : excludes->items) {
    for (const auto& [name, key, value] : exclude->entries) {
      if (value->location.Contains(blame))
        return Misspelt({.location = key->location}, name,
                        ClosestSpelling(name, NamesOf(matrix->entries)))
            .fix;
    }
  }
  return nullptr;
}

void ReadStrategy(const yaml::Node& node, JobSpec& job, FieldReader& reader) {
  if (node.is_null()) return;
  job.strategy = reader.Read(node);
  const Value strategy = job.strategy->Skeleton();
  const Value* matrix = strategy.Find("matrix");
  if (matrix == nullptr) return;
  Location blame;
  const auto expand = [&]() -> absl::Status {
    if (!matrix->IsFullyKnown()) return CheckMatrixShape(*matrix, blame);
    const auto expanded = ExpandMatrix(*matrix, {}, blame);
    job.constant_matrix = expanded.value_or(nullptr);
    return expanded.status();
  };
  if (const absl::Status status = expand(); !status.ok())
    reader.Add({Severity::kError, blame, std::string(status.message()), nullptr,
                ExcludeKeyFix(node.Find("matrix"), blame)});
}

// Accepts ./PATH, $/PATH and OWNER/NAME/PATH@REF.
absl::Status ParseTarget(Call& call) {
  std::string_view path = call.target;
  if (absl::StrContains(path, "${{")) return absl::OkStatus();  // The schema refuses it.
  if (!absl::ConsumePrefix(&path, "./") && !absl::ConsumePrefix(&path, "$/")) {
    const std::pair<std::string_view, std::string_view> at =
        absl::StrSplit(path, absl::MaxSplits('@', 1));
    const std::vector<std::string_view> parts = absl::StrSplit(at.first, absl::MaxSplits('/', 2));
    if (parts.size() < 3 || at.second.empty()) {
      return absl::InvalidArgumentError(
          "`uses` takes ./.github/workflows/FILE or OWNER/NAME/.github/workflows/FILE@REF");
    }
    call.repository = absl::StrCat(parts[0], "/", parts[1]);
    call.ref = at.second;
    path = parts[2];
  }
  call.path = ResolveBeside("", std::string(path));
  if (call.path == absl::StrCat(kWorkflowFolder, "/", BaseName(call.path)) &&
      IsWorkflowFile(call.path))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a called workflow is a .yml or .yaml file directly in ", kWorkflowFolder,
                   ", and has an @REF only if it is remote"));
}

Call ReadCall(const yaml::Node& node, FieldReader& reader) {
  Call call{.target = TextOf(node.Find("uses")),
            .location = node.Find("uses")->location,
            .with = reader.ReadBindings(node.Find("with")),
            .inherits_secrets = TextOf(node.Find("secrets")) == "inherit"};
  if (const absl::Status parsed = ParseTarget(call); !parsed.ok())
    reader.Error(call.location, std::string(parsed.message()));
  for (const yaml::Node::Entry& secret : EntriesOf(node.Find("secrets")))
    call.secrets.push_back({secret.name, secret.key->location});
  return call;
}

void ReadOwnWork(const yaml::Node& node, JobSpec& job, FieldReader& reader) {
  job.runs_on = reader.ReadIfPresent(node.Find("runs-on"));
  if (!job.runs_on) {
    reader.Error(job.location, absl::StrCat("job ", Quote(job.name), " needs `runs-on` or `uses`"));
    return;
  }
  plan::Job unused;
  reader.Check([&](Location& blame) { return SetRunner(job.runs_on->Skeleton(), unused, blame); });
  job.timeout = reader.ReadIfPresent(node.Find("timeout-minutes"));
  job.continues_on_error = reader.ReadIfPresent(node.Find("continue-on-error"));
  if (const yaml::Node* environment = node.Find("environment"))
    job.environment =
        reader.ReadIfPresent(environment->is_mapping() ? environment->Find("name") : environment);
  job.env = reader.ReadBindings(node.Find("env"), FieldReader::Role::kAtRunTime);
  job.defaults = ReadDefaults(node.Find("defaults"), reader);
  job.in_container = node.Find("container") != nullptr;
  if (job.in_container)
    job.container_variables = NamesOf(EntriesOf(node.Find("container")->Find("env")));
  job.steps = ReadSteps(node.Find("steps"), reader);
  if (node.Find("steps") == nullptr)
    reader.Warning(job.location, absl::StrCat("job ", Quote(job.name), " has no `steps`"));
  job.outputs = reader.ReadBindings(node.Find("outputs"));
}

}  // namespace

JobSpec ReadJob(const yaml::Node::Entry& entry, FieldReader& reader) {
  JobSpec job{.name = entry.name, .location = entry.key->location};
  job.definition = std::make_shared<plan::Definition>(plan::Definition{job.name, job.location});
  reader.CheckId("job", {job.name, job.location});
  const yaml::Node& node = *entry.value;
  if (!node.is_mapping()) return job;
  if (!TextOf(node.Find("name")).empty()) job.display_name = reader.Read(*node.Find("name"));
  job.condition = reader.ReadCondition(node.Find("if"));
  job.checks_status = ChecksStatus(job.condition);
  if (const yaml::Node* strategy = node.Find("strategy")) ReadStrategy(*strategy, job, reader);
  job.concurrency = reader.ReadConcurrency(node.Find("concurrency"));
  job.permissions = ReadPermissions(node.Find("permissions"));
  if (node.Find("uses") != nullptr) {
    job.call = ReadCall(node, reader);
  } else {
    ReadOwnWork(node, job, reader);
  }
  job.expressions = reader.ListExpressions(node);
  job.definition->condition_location = job.condition ? job.condition->location : job.location;
  job.definition->has_fixed_name = !job.display_name || job.display_name->is_constant();
  return job;
}

}  // namespace muster::workflow
