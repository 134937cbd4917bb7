#include "lib/evaluate/evaluate_callee.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/evaluate/evaluate_rows.h"
#include "lib/evaluate/gate.h"
#include "lib/evaluate/outcome.h"
#include "lib/evaluate/run_state.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/events.h"
#include "lib/plan/job.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

CalleeEnding EvaluateCallee(const workflow::Workflow& callee, const plan::Job& caller,
                            expr::Scope scope, RunState& state, plan::SharedJobs& jobs) {
  Gatekeeper gatekeeper(callee, caller, std::move(scope), state);
  std::vector<Ending> endings(callee.jobs.size());
  std::vector<plan::SharedJobs> by_definition(callee.jobs.size());
  for (const size_t index : callee.order) {
    if (!state.Admit()) return {};
    const workflow::JobSpec& job = callee.jobs[index];
    Gated gated = gatekeeper.Weigh(job);
    Ending rows;
    if (gated.instance.status == plan::Status::kSkipped) {
      by_definition[index] = {state.Keep(std::move(gated.instance))};
    } else {
      rows = EvaluateRows(callee, job, std::move(gated.instance), gated.scope, state,
                          by_definition[index]);
    }
    endings[index] = gatekeeper.Finish(job, gated, std::move(rows));
    gatekeeper.Record(index, endings[index]);
  }
  for (const plan::SharedJobs& some : by_definition) Append(jobs, some);
  CalleeEnding ending{expr::Condition::Any(Mapped(endings, &Ending::ran)).Settled(),
                      expr::Condition::Any(Mapped(endings, &Ending::failed))};
  if (callee.On(plan::kWorkflowCall)->outputs.empty()) return ending;
  for (const Ending& of_job : endings) Append(ending.reasons, of_job.reasons);
  expr::Object context = gatekeeper.ContextOf(callee.order, caller.condition).object();
  // GitHub has been seen to leave these empty, against its documentation.
  for (auto& [id, entry] : context.members) {
    expr::Object doubted = entry.object();
    doubted.Set("result",
                expr::NewUnknown({.name = absl::StrCat("jobs.", id, ".result"),
                                  .hint = absl::StrCat("--assume ", caller.levels.back().job_id,
                                                       ".OUTPUT=VALUE"),
                                  .location = caller.levels.back().location,
                                  .kind = expr::Source::Kind::kNeeds,
                                  .reader = caller.JobIds()},
                                 expr::Unknown::Type::kScalar));
    entry = expr::Value::Of(std::move(doubted));
  }
  ending.jobs = expr::Value::Of(std::move(context));
  return ending;
}

}  // namespace muster::evaluate
