#include "lib/steps/run_outputs.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "lib/base/containers.h"
#include "lib/base/source.h"
#include "lib/expr/coerce.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/json.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/steps/actions.h"
#include "lib/steps/job_at_work.h"
#include "lib/steps/machine.h"
#include "lib/steps/masks.h"
#include "lib/steps/runner.h"
#include "lib/steps/trial.h"
#include "lib/workflow/local_action.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::steps {
namespace {

using expr::Value;

Occasion OccasionOf(const JobAtWork& at_work, const expr::Scope& scope) {
  const auto known = [&](const char* path) {
    const Value value = ReadContext(absl::StrCat("github.", path), scope);
    return value.is_string() ? value.string() : "";
  };
  Occasion occasion{.event = known("event_name"),
                    .repository = known("repository"),
                    .ref = known("ref"),
                    .base_branch = known("base_ref"),
                    .head_branch = known("head_ref"),
                    .has_plain_commits = !known("event.pull_request.title").empty()};
  if (occasion.base_branch.empty()) occasion.base_branch = known("event.repository.default_branch");
  if (at_work.changed_files != nullptr) occasion.changed_files = at_work.changed_files->paths();
  return occasion;
}

// Generators walk over sets, and the order of a matrix's rows changes no job.
std::string InAnyOrder(const std::string& output) {
  const auto sorted = [](const Value& value) {
    if (!value.is_array()) return expr::Describe(value);
    std::vector<std::string> items = Mapped(value.array().items, expr::Describe);
    std::ranges::sort(items);
    return absl::StrJoin(items, "\n");
  };
  const Value json = expr::ParseJson(output).value_or(Value());
  if (!json.is_object()) return json.is_array() ? sorted(json) : output;
  return JoinMapped(json.object().members, "\n\n",
                    [&](const expr::Object::Member& it) { return it.name + sorted(it.value); });
}

RunOutputs RunOnce(const JobAtWork& at_work, Machine& machine, const Occasion& occasion,
                   size_t steps, std::span<const workflow::Binding* const> wanted,
                   expr::Scope scope) {
  const absl::StatusOr<std::unique_ptr<Session>> session = machine.Start(occasion);
  if (!session.ok()) return {.doubt = {absl::StrCat("the job ", session.status().message())}};
  Trial trial(at_work, **session, steps);
  const SettledSteps settled = SettleSteps(at_work, scope, &trial);

  RunOutputs result{.doubt = trial.doubt().value_or(expr::Doubt{"the output cannot be evaluated"}),
                    .lacked = trial.lacked()};
  for (const workflow::Binding* output : wanted) {
    Location ignored;
    absl::StatusOr<Value> value = workflow::Evaluate(output->value, scope, ignored);
    if (value.ok()) value = AsSent(*value, settled.masks);
    const expr::Sources unknowns = expr::SourcesOf(value.value_or(Value()));
    if (!unknowns.empty() && !DecidingStepOf(*value, at_work.job))
      result.doubt = {
          absl::StrCat("the output rests on ", unknowns[0]->name, ", which is not known")};
    if (!value.ok() || !value->IsFullyKnown()) continue;
    const Setting& setting = (*session)->setting();
    const std::string text =
        absl::StrReplaceAll(expr::ToText(*value), {{setting.system_temp, "/tmp"}});
    if (absl::StrContains(text, setting.root)) {
      result.doubt = {"the output holds a path of the runner"};
    } else {
      result.believed[output->name] = text;
    }
  }
  return result;
}

}  // namespace

std::optional<size_t> DecidingStepOf(const Value& value, const workflow::JobSpec& job) {
  std::optional<size_t> last;
  for (const auto& source : expr::SourcesOf(value)) {
    const auto step = std::ranges::find(job.steps, source->location, &workflow::Step::location);
    if (step != job.steps.end())
      last = std::max<size_t>(last.value_or(0), step - job.steps.begin());
  }
  return last;
}

std::optional<expr::Doubt> ObstacleTo(size_t step, const workflow::JobSpec& job) {
  for (const workflow::Step& it : std::span(job.steps).first(step + 1)) {
    const bool can_be_passed =
        it.condition || RoleOf(it.uses) == Role::kCheckout || CanBeLeftOut(it.uses);
    if (it.uses.empty() || workflow::LocalActionFolder(it.uses) ||
        (can_be_passed && &it != &job.steps[step]))
      continue;
    return expr::Doubt{absl::StrCat(it.Title(), " ", UsesAnAction(it))};
  }
  return std::nullopt;
}

RunOutputs RunSteps(const JobAtWork& at_work, Machine& machine, size_t steps,
                    std::span<const workflow::Binding* const> wanted, const expr::Scope& scope) {
  JobAtWork succeeding = at_work;
  succeeding.may_fail = false;
  Occasion occasion = OccasionOf(at_work, scope);
  RunOutputs first = RunOnce(succeeding, machine, occasion, steps, wanted, scope);
  if (first.believed.empty()) return first;

  occasion.second_time = true;
  const RunOutputs second = RunOnce(succeeding, machine, occasion, steps, wanted, scope);
  const size_t differing = std::erase_if(first.believed, [&](const auto& it) {
    const auto again = second.believed.find(it.first);
    return again == second.believed.end() || InAnyOrder(again->second) != InAnyOrder(it.second);
  });
  if (differing > 0)
    first.doubt = {
        absl::StrCat(at_work.job.steps[steps - 1].Title(), " answers differently a second time")};
  return first;
}

}  // namespace muster::steps
