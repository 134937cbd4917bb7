#include "lib/render/diff_counts.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/base/wording.h"
#include "lib/diff/edits.h"
#include "lib/diff/groups.h"
#include "lib/diff/keys.h"
#include "lib/diff/report.h"
#include "lib/diff/scenario_diff.h"
#include "lib/plan/job.h"

namespace muster::render {
namespace {

std::string JobsClause(const diff::Counts& counts, std::string_view noun) {
  std::vector<std::string> parts;
  for (const auto& [count, verb] :
       {std::pair(counts.removed, " removed"), std::pair(counts.added, " added"),
        std::pair(counts.replaced, " replaced"), std::pair(counts.moved, " moved"),
        std::pair(counts.changed, " changed")}) {
    if (count > 0)
      parts.push_back((parts.empty() ? Count(count, noun) : absl::StrCat(count)) + verb);
  }
  return absl::StrJoin(parts, ", ");
}

// Returns 0 unless some workflow changes as a whole. Then it counts every edited one.
int64_t CountWorkflows(const diff::Report& report) {
  absl::flat_hash_set<std::string> workflows;
  for (const diff::ScenarioDiff& diff : report.scenarios) {
    for (const diff::Change& change : diff.changed) {
      if (std::ranges::any_of(change.edits, &diff::Edit::of_run))
        workflows.insert(change.after->workflow);
    }
  }
  for (const diff::Group& group : report.groups) {
    if (!group.is_about_workflow()) continue;
    for (const plan::Job* job : group.jobs()) workflows.insert(job->workflow);
  }
  if (workflows.empty()) return 0;
  for (const diff::KeyEdit& edit : report.definitions.keys) {
    if (!edit.is_told) workflows.insert(edit.owner.file);
  }
  return std::ssize(workflows);
}

int64_t CountRenamedChecks(const diff::Report& report) {
  absl::flat_hash_set<std::string> renamed;
  for (const diff::Group& group : report.groups) {
    for (const auto& [before, after, edits] : group.changed.jobs()) {
      if (before->name != after->name && after->name_is_known) renamed.insert(after->name);
    }
  }
  return std::ssize(renamed);
}

}  // namespace

std::string CountChanges(const diff::Report& report) {
  std::vector<std::string> clauses = {
      JobsClause(diff::CountJobs(report.groups, /*of_catalog=*/false), "job"),
      JobsClause(diff::CountJobs(report.groups, /*of_catalog=*/true), "catalog row")};
  std::erase(clauses, "");
  if (const int64_t workflows = CountWorkflows(report); workflows > 0)
    clauses.push_back(Count(workflows, "workflow") + " changed");
  if (const int64_t renamed = CountRenamedChecks(report); renamed > 0)
    clauses.push_back(Count(renamed, "check") + " renamed");
  return absl::StrJoin(clauses, "; ");
}

}  // namespace muster::render
