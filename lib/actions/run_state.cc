#include "lib/actions/run_state.h"

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "lib/actions/reads.h"
#include "lib/base/diagnostics.h"
#include "lib/expr/unknown.h"

namespace muster::actions {

using expr::Value;

expr::Scope RunState::NewScope(const Value& inputs) const {
  constexpr size_t kMostContexts = 6;
  expr::Scope scope;
  std::vector<expr::Object::Member>& contexts = scope.contexts.members;
  contexts.reserve(kMostContexts);
  contexts.emplace_back("github", contexts_.github);
  contexts.emplace_back("inputs", inputs);
  contexts.emplace_back("vars", contexts_.vars);
  return scope;
}

bool RunState::Report(const absl::Status& failure, const Location& blame,
                      const expr::Condition& reached) {
  if (in_absent_rows > 0) return false;
  // A gate that we cannot see through often exists just to keep a missing value from being read.
  const bool certain =
      !absl::IsFailedPrecondition(failure) || run_.trigger.condition.Implies(reached);
  run_.problems.Add(
      {certain ? Severity::kError : Severity::kWarning, blame,
       absl::StrCat(failure.message(), certain ? "" : ", should the job be reached")});
  return certain;
}

Value RunState::Evaluate(const Template& part, const expr::Scope& scope,
                         const expr::Condition& reached) {
  Location blame = part.location;
  absl::StatusOr<Value> value = actions::Evaluate(part, scope, blame);
  if (value.ok()) return *std::move(value);
  Report(value.status(), blame, reached);
  return FailedValue(value.status(), blame);
}

void RunState::EnterLock(const std::optional<Template>& concurrency, const expr::Scope& scope,
                         const expr::Condition& reached, std::string job_ids) {
  if (!concurrency || in_absent_rows > 0) return;
  if (!setting_.keep_locks && !MayFail(*concurrency)) return;
  const Value value = Evaluate(*concurrency, scope, reached);
  const Value* group = value.is_object() ? value.Find("group") : &value;
  const Value* cancels = value.Find("cancel-in-progress");
  if (group == nullptr || !setting_.keep_locks) return;
  run_.locks.push_back(
      {*group, cancels == nullptr ? false : expr::Truth(*cancels), reached, std::move(job_ids)});
}

bool RunState::Admit(const Location& at) {
  if (++admitted_ == kMaxJobsPerRun + 1) {
    run_.problems.Error(at, absl::StrCat("this workflow has more than ", kMaxJobsPerRun,
                                         " jobs, which is as many as Muster expands"));
  }
  return admitted_ <= kMaxJobsPerRun;
}

bool RunState::AdmitAll(int count) {
  if (admitted_ + count > kMaxJobsPerRun) return false;
  admitted_ += count;
  return true;
}

Value FailedValue(const absl::Status& failure, const Location& blame) {
  return expr::NewUnknown({.name = absl::StrCat("<", failure.message(), ">"), .location = blame})
      .At(blame);
}

}  // namespace muster::actions
