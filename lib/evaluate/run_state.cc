#include "lib/evaluate/run_state.h"

#include <memory>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/base/diagnostics.h"
#include "lib/base/source.h"
#include "lib/expr/evaluate.h"
#include "lib/expr/unknown.h"
#include "lib/expr/value.h"
#include "lib/plan/definition.h"
#include "lib/workflow/template.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

using expr::Value;

bool RunState::Report(const absl::Status& failure, const Location& blame,
                      const expr::Condition& reached) {
  if (in_absent_rows > 0) return false;
  // An `if` that Muster cannot decide often exists just to keep a missing value from being read.
  const bool certain = !absl::IsFailedPrecondition(failure) || tracker.IsCertain(reached);
  pending.problems.push_back(
      {certain ? Severity::kError : Severity::kWarning, blame,
       absl::StrCat(failure.message(), certain ? "" : ", if the job is reached")});
  return certain;
}

Value RunState::Evaluate(const workflow::Template& part, const expr::Scope& scope,
                         const expr::Condition& reached) {
  Location blame = part.location;
  absl::StatusOr<Value> value = workflow::Evaluate(part, scope, blame);
  if (value.ok()) return *std::move(value);
  Report(value.status(), blame, reached);
  return FailedValue(value.status(), blame);
}

std::shared_ptr<const plan::Concurrency> RunState::Evaluate(
    const std::optional<workflow::Concurrency>& concurrency, const expr::Scope& scope,
    const expr::Condition& reached) {
  if (!concurrency) return nullptr;
  auto result = std::make_shared<plan::Concurrency>(
      plan::Concurrency{.group = Evaluate(concurrency->group, scope, reached),
                        .written = concurrency->written,
                        .queue = concurrency->queue});
  if (const auto& cancels = concurrency->cancels)
    result->cancels =
        expr::FromCondition(expr::Truth(Evaluate(*cancels, scope, reached))).At(cancels->location);
  return result;
}

Value FailedValue(const absl::Status& failure, const Location& blame) {
  return expr::NewUnknown({.name = absl::StrCat("<", failure.message(), ">"),
                           .hint = "a fix for that error",
                           .location = blame})
      .At(blame);
}

}  // namespace muster::evaluate
