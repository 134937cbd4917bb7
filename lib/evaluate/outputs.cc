#include "lib/evaluate/outputs.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "lib/base/containers.h"
#include "lib/base/path.h"
#include "lib/base/wording.h"
#include "lib/evaluate/needs.h"
#include "lib/evaluate/outcome.h"
#include "lib/expr/describe.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/source.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/job.h"
#include "lib/plan/reason.h"
#include "lib/steps/at_run_time.h"
#include "lib/steps/job_at_work.h"
#include "lib/steps/masks.h"
#include "lib/steps/recipe.h"
#include "lib/steps/run_outputs.h"
#include "lib/steps/runner.h"
#include "lib/workflow/workflow.h"
#include "re2/re2.h"

namespace muster::evaluate {
namespace {

using expr::Value;
using workflow::Binding;

// An output that the steps, as they are read, leave unknown.
struct OpenOutput {
  const Binding* output;
  expr::Ingredients ingredients;
  std::optional<size_t> step;
  std::optional<expr::Doubt> doubt;
};

std::optional<expr::Doubt> ObstacleOf(const plan::Job& row, size_t step,
                                      const workflow::JobSpec& job) {
  static const LazyRE2 kOtherSystem = {R"((?i)mac-?os|windows|\bwin)"};
  if (!RE2::PartialMatch(row.RunnerText(), *kOtherSystem)) return steps::ObstacleTo(step, job);
  return expr::Doubt{absl::StrCat("job ", Quote(job.name), " does not run on Linux")};
}

bool MayBeOnWindows(const workflow::JobSpec& job, const plan::Job& row) {
  const std::string runner = row.RunnerText();
  return !job.in_container && (absl::StrContainsIgnoreCase(runner, "win") ||
                               (!row.runner && !absl::StrContains(runner, "ubuntu")));
}

steps::JobAtWork::System SystemOf(const workflow::JobSpec& job, const plan::Job& row) {
  using System = steps::JobAtWork::System;
  static const LazyRE2 kUnix = {"(?i)ubuntu|linux|mac-?os|darwin"};
  static const LazyRE2 kWindows = {R"((?i)windows|\bwin(\b|\d))"};
  if (job.in_container) return System::kUnix;
  // What an expression is written with says nothing of its value.
  std::string runner = row.RunnerText();
  if (!row.runner) runner.resize(std::min(runner.find("${{"), runner.size()));
  const bool is_unix = RE2::PartialMatch(runner, *kUnix);
  if (is_unix == RE2::PartialMatch(runner, *kWindows)) return System::kUnknown;
  return is_unix ? System::kUnix : System::kWindows;
}

void ExplainMasks(const std::string& output, const Value& value, std::span<const steps::Mask> masks,
                  Ending& ending) {
  for (const steps::Mask& mask : masks) {
    if (expr::Display(value).empty() || !expr::Display(steps::AsSent(value, {&mask, 1})).empty())
      continue;
    ending.reasons.emplace_back(
        output, plan::Reason{absl::StrCat("the output ", Quote(output),
                                          " holds a value that a step masks, so it is not sent"),
                             mask.step});
  }
}

bool MayBeOnArm(const plan::Job& row) {
  static const LazyRE2 kArm = {R"((?i)\b(arm|aarch)(64)?\b)"};
  return !row.runner || RE2::PartialMatch(row.RunnerText(), *kArm);
}

}  // namespace

void OutputSettler::FromSteps(const plan::Job& row, const expr::Scope& scope) {
  const workflow::JobSpec& job = site_.job;
  const steps::JobAtWork at_work{site_.workflow,           job,
                                 state_.workspace,         state_.knowledge.ChangedFiles(),
                                 MayBeOnWindows(job, row), state_.inquiry.IsOpen(),
                                 SystemOf(job, row),       MayBeOnArm(row)};
  expr::Scope running = scope;
  const auto [reasons, masks] = steps::SettleSteps(at_work, running);

  std::vector<OpenOutput> open;
  std::vector<const Binding*> wanted;
  size_t steps_to_run = 0;
  for (const Binding& output : job.outputs) {
    const Value computed = state_.Evaluate(output.value, running, reached_);
    const Value value = steps::AsSent(computed, masks);
    ending_.outputs.Set(output.name, value);
    if (state_.explain) {
      KeepReasons(reasons, output);
      ExplainMasks(output.name, computed, masks, ending_);
    }
    std::optional<expr::Ingredients> ingredients = steps::IngredientsOf(value);
    if (!ingredients) continue;
    ingredients->merge(steps::RecipeOf(output, at_work, scope));
    OpenOutput& it =
        open.emplace_back(&output, *std::move(ingredients), steps::DecidingStepOf(value, job));
    if (it.step) it.doubt = ObstacleOf(row, *it.step, job);
    if (!state_.demand.Wants(OutputName(site_, output.name))) continue;
    state_.demand.Want(expr::SourcesOf(value));
    if (!it.step || it.doubt) continue;
    wanted.push_back(&output);
    steps_to_run = std::max(steps_to_run, *it.step + 1);
  }

  const steps::RunOutputs ran = wanted.empty() ? steps::RunOutputs()
                                               : steps::RunSteps(at_work, *state_.demand.machine(),
                                                                 steps_to_run, wanted, scope);
  if (ran.believed.size() < wanted.size()) state_.demand.Want(ran.lacked);
  for (auto& [output, ingredients, step, doubt] : open) {
    if (const auto believed = ran.believed.find(output->name); believed != ran.believed.end()) {
      ending_.outputs.Set(output->name,
                          Value::String(believed->second).At(job.steps[*step].location));
      continue;
    }
    // Without the flag, there is no more to say of a step that it would not help with.
    const bool is_told = step && (!doubt || state_.demand.machine() != nullptr);
    if (Contains(wanted, output)) doubt = ran.doubt;
    Seal(output->name, std::move(ingredients),
         is_told ? std::make_shared<expr::DecidingStep>(job.steps[*step].Title(),
                                                        job.steps[*step].location, doubt)
                 : nullptr);
  }
}

void OutputSettler::FromCallee(std::span<const Binding> declared, const steps::Reasons& reasons,
                               const expr::Scope& scope) {
  for (const Binding& output : declared) {
    const Value value = state_.Evaluate(output.value, scope, reached_);
    ending_.outputs.Set(output.name, expr::Stringify(value));
    KeepReasons(reasons, output);
    std::optional<expr::Ingredients> ingredients = steps::IngredientsOf(value);
    if (!ingredients) continue;
    (*ingredients)[absl::StrCat("output ", output.name, " of ", BaseName(site_.job.call->path))] =
        absl::HashOf(output.value.Raw());
    const expr::Sources inner = expr::SourcesOf(value);
    if (state_.demand.Wants(OutputName(site_, output.name))) state_.demand.Want(inner);
    const auto* with_step = FindLast(inner, [](const auto& it) { return it->step != nullptr; });
    Seal(output.name, *std::move(ingredients), with_step == nullptr ? nullptr : (*with_step)->step);
  }
}

void OutputSettler::Seal(const std::string& name, expr::Ingredients ingredients,
                         std::shared_ptr<const expr::DecidingStep> step) {
  if (auto bar = state_.demand.BarOf(OutputName(site_, name))) {
    step = std::move(bar);
    ingredients[absl::StrCat("what ", step->title, " reads")] = absl::HashOf(step->doubt->why);
  }
  ending_.outputs.Set(name, UnknownOutput(site_, name, std::move(ingredients), std::move(step)));
}

// Those about an output that `output` names, or all if it names none, as through a local action.
void OutputSettler::KeepReasons(const steps::Reasons& reasons, const Binding& output) {
  const auto is_named = [&](const auto& it) {
    return absl::StrContainsIgnoreCase(output.value.Raw(), absl::StrCat("outputs.", it.first, " "));
  };
  const bool names_any = std::ranges::any_of(reasons, is_named);
  for (const auto& reason : reasons) {
    if (!names_any || is_named(reason)) ending_.reasons.emplace_back(output.name, reason.second);
  }
}

}  // namespace muster::evaluate
