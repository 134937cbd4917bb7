#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/base/unicode.h"
#include "lib/base/wording.h"
#include "lib/checks/check.h"
#include "lib/checks/inspection.h"
#include "lib/checks/sink.h"
#include "lib/checks/written_jobs.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/plan.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::checks {
namespace {

using expr::Value;
using workflow::Step;

// Before version 4, uploads with one name were merged.
bool Uploads(const Step& step) {
  static const LazyRE2 kUpload = {
      R"(actions/upload-artifact@(v[4-9].*|v\d\d.*|[0-9a-f]{40}|main))"};
  // What is uploaded only if it is there, such as a dump, is seldom there twice.
  const workflow::Binding* if_none = FindFolded(step.with, "if-no-files-found");
  return step.uses.starts_with("actions/upload-a") &&
         (if_none == nullptr || if_none->value.Raw() != "ignore") &&
         RE2::FullMatch(step.uses, *kUpload) && !step.continues_on_error &&
         FindFolded(step.with, "overwrite") == nullptr &&
         FindFolded(step.with, "archive") == nullptr;
}

// What a job's steps see of its row and its inputs. Nothing if a file on the way is not at hand.
std::optional<expr::Scope> ScopeOf(const plan::Job& job, const plan::Plan& plan,
                                   const WrittenJobs& all) {
  expr::Scope scope = UnknownScope();
  const WrittenJob* written = nullptr;
  for (const plan::Level& level : job.levels) {
    written = all.Of(level.visit.get());
    if (written == nullptr) return std::nullopt;
    scope.contexts.Set("github",
                       Value::Of(expr::Object{{{"event_name", Value::String(plan.scenario.event)},
                                               {"job", Value::String(level.job_id)}},
                                              *UnknownScope().contexts.Find("github")}));
    scope.contexts.Set("matrix", level.row);
    if (!written->job->call) break;
    expr::Object inputs;
    for (const auto& [input, passed, constant] : written->job->call->arguments) {
      if (input->fallback) inputs.Set(input->name, ValueIn(scope, *input->fallback));
      if (passed != nullptr) inputs.Set(input->name, ValueIn(scope, passed->value));
    }
    scope.contexts.Set("inputs", Value::Of(std::move(inputs)));
  }
  return scope;
}

// Nothing unless it is sure to be uploaded, under a name that other jobs could have too.
std::optional<std::string> NameOf(const Step& step, const expr::Scope& scope) {
  if (!Uploads(step) || (step.condition && !expr::Truth(ValueIn(scope, *step.condition)).is_true()))
    return std::nullopt;
  const workflow::Binding* given = FindFolded(step.with, "name");
  const Value name = given == nullptr ? Value::String("artifact") : ValueIn(scope, given->value);
  const bool is_same_for_all = std::ranges::all_of(expr::SourcesOf(name), [](const auto& source) {
    return source->name.starts_with("github.") || source->name.starts_with("vars.") ||
           source->name.starts_with("inputs.");
  });
  return is_same_for_all ? std::optional(expr::Display(name)) : std::nullopt;
}

void CheckPlan(const plan::Plan& plan, const WrittenJobs& all,
               absl::flat_hash_set<const Step*>& told, Sink& found) {
  absl::flat_hash_map<std::pair<std::string_view, std::string>, const plan::Job*> uploaders;
  for (const plan::Job& job : plan.jobs) {
    const WrittenJob* written = job.counts() ? all.Of(job.levels.back().visit.get()) : nullptr;
    if (written == nullptr || std::ranges::none_of(written->job->steps, Uploads)) continue;
    const std::optional<expr::Scope> scope = ScopeOf(job, plan, all);
    for (const Step& step : scope ? written->job->steps : std::span<const Step>()) {
      const std::optional<std::string> name = NameOf(step, *scope);
      if (!name) continue;
      const plan::Job& first = *uploaders.try_emplace({job.workflow, *name}, &job).first->second;
      const bool together =
          first.condition.Implies(job.condition) || job.condition.Implies(first.condition);
      if (&first == &job || !together || !told.insert(&step).second) continue;
      const workflow::Binding* given = FindFolded(step.with, "name");
      found.Warning(
          given != nullptr ? given->value.location : step.uses_location,
          written->About("artifact", given != nullptr ? given->value.Raw() : ""),
          absl::StrCat("on ", plan.scenario.name, ", ", Quote(first.name), " and ", Quote(job.name),
                       " both upload the artifact ", Quote(*name),
                       ", so the later one fails; add what tells them apart to its `name`"));
    }
  }
}

void Run(const Inspection& inspection, Sink& found) {
  absl::flat_hash_set<const Step*> told;
  for (const plan::Plan& plan : inspection.plans) {
    if (!plan.scenario.open) CheckPlan(plan, inspection.written, told, found);
  }
}

}  // namespace

const Check kArtifactCollision = {"artifact-collision",
                                  "Two jobs of one run upload an artifact of the same name.",
                                  "Put the matrix values into the name, and merge the artifacts "
                                  "with `pattern` when you download them.",
                                  Run};

}  // namespace muster::checks
