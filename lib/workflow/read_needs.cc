#include "lib/workflow/read_needs.h"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/expr/coerce.h"
#include "lib/expr/syntax.h"
#include "lib/workflow/field_reader.h"
#include "lib/workflow/workflow.h"
#include "lib/yaml/document.h"

namespace muster::workflow {
namespace {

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
    reader.Warning(node.location,
                   absl::StrCat("job ", Quote(job.name), " needs ", Quote(named->name),
                                " only through another job, and GitHub does not promise that its "
                                "`if` sees that one; list it in `needs`"));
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

}  // namespace muster::workflow
