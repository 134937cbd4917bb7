#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/expressions.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/written_jobs.h"
#include "lib/expr/syntax.h"
#include "lib/plan/definition.h"
#include "lib/plan/plan.h"
#include "lib/workflow/workflow.h"

namespace muster::checks {
namespace {

using workflow::JobSpec;

// Whether a test of the repository's name fails here, or is too odd to tell.
bool IsForAnotherRepository(const WrittenJob& written, const std::optional<std::string>& name) {
  return std::ranges::any_of(written.reads, [&](const Read& read) {
    if (!read.IsInGate()) return false;
    if (read.Under({"github", "event", "repository"})) return true;
    if (!read.Under({"github", "*"}) || !read.path[1].starts_with("repository") || !name)
      return false;
    const expr::Node* test = read.parent;
    if (test == nullptr || test->kind != expr::Node::Kind::kComparison ||
        !test->operands[1].literal.is_string())
      return true;
    const std::string own = read.path[1] == "repository" ? *name : name->substr(0, name->find('/'));
    return EqualsFolded(test->operands[1].literal.string(), own) != (test->name == "==");
  });
}

// Plans are about runs that nobody cancels. Crons have a check of their own.
bool IsForOtherCircumstances(const JobSpec& job) {
  if (!job.condition || job.condition->expression == nullptr) return false;
  const auto is_cancelled = [](const expr::Node& node) { return node.IsCallOf("cancelled"); };
  bool other = false;
  int cancels = 0;
  job.condition->expression->Walk([&](const expr::Node& node) {
    other |= node.IsPath("github.event.schedule");
    if (is_cancelled(node)) ++cancels;
    if (node.kind == expr::Node::Kind::kNot && is_cancelled(node.operands[0])) --cancels;
  });
  return other || cancels > 0;
}

struct Reach {
  explicit Reach(const Inspection& inspection) {
    // Another check tells of these, with the cause.
    for (const plan::Job& job : inspection.jobs) {
      if (job.levels[0].passed_over.is_true())
        reached.insert(job.levels[0].visit->definition.get());
    }
    for (const plan::Plan& plan : inspection.plans) {
      for (const plan::Run& run : plan.runs) {
        // After a failure, what would have run cannot be told.
        can_be_judged.try_emplace(run.workflow, true).first->second &=
            !run.problems.has_errors() && !run.refusal;
        for (const auto& visit : run.visits) reached.insert(visit->definition.get());
      }
    }
  }

  absl::flat_hash_set<const plan::Definition*> reached;
  absl::flat_hash_map<std::string_view, bool> can_be_judged;  // By workflow.
};

void Run(const Inspection& inspection, Sink& found) {
  Reach reach(inspection);
  for (const workflow::Workflow* workflow : inspection.project.library.Usable()) {
    if (!reach.can_be_judged[workflow->path]) continue;
    std::vector<bool> cut_off(workflow->jobs.size());
    for (const size_t index : workflow->order) {
      const JobSpec& job = workflow->jobs[index];
      const bool follows =
          std::ranges::any_of(job.needs, [&](size_t need) -> bool { return cut_off[need]; });
      const bool never = !reach.reached.contains(job.definition.get());
      cut_off[index] = never || follows;
      if (!never || follows || IsDisabled(job) || IsForOtherCircumstances(job)) continue;
      if (IsForAnotherRepository(*inspection.written.Of(*job.definition),
                                 inspection.project.repository.name))
        continue;
      found.Warning(
          job.condition ? job.condition->location : job.location, {{"job", job.name}},
          absl::StrCat(
              "job ", Quote(job.name), " never runs: ",
              job.needs.empty() ? "its `if` is false" : "it or a job that it needs is skipped",
              " on every event of this workflow (", Enumerate(NamesOf(workflow->triggers)), ")"));
    }
  }
}

}  // namespace

const Check kUnreachableJob = {"unreachable-job", "No scenario can run a job.",
                               "Mend its `if` or its `needs`, or add the trigger that it waits "
                               "for. To switch a job off on purpose, write `if: false`.",
                               Run};

}  // namespace muster::checks
