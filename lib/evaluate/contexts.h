// Builds the contexts that a workflow starts with in a scenario.

#ifndef MUSTER_LIB_EVALUATE_CONTEXTS_H_
#define MUSTER_LIB_EVALUATE_CONTEXTS_H_

#include <optional>
#include <string>
#include <string_view>

#include "lib/expr/value.h"
#include "lib/plan/scenario.h"
#include "lib/workflow/workflow.h"

namespace muster::evaluate {

// What is known of the repository itself.
struct Repository {
  std::optional<std::string> name;  // OWNER/NAME
  std::string default_branch = "main";
  bool default_branch_is_guessed = true;
};

struct Contexts {
  expr::Value github;
  expr::Value vars;
  expr::Value inputs;
  expr::Value results;  // See expr::kGivenResults.
};

// What the contexts of all workflows have in common in one scenario, which must outlive this.
class ScenarioContexts {
 public:
  ScenarioContexts(const plan::Scenario& scenario, const Repository& repository);

  const plan::Scenario& scenario() const { return scenario_; }

  // Returns the `github` context without the members that differ between workflows.
  const expr::Value& github() const { return github_; }

  // Returns `github.event.action` for a workflow with this trigger.
  expr::Value ActionFor(const workflow::Trigger& trigger) const;

  Contexts For(const workflow::Workflow& workflow, const workflow::Trigger& trigger) const;

 private:
  expr::Value PayloadOf(const workflow::Trigger& trigger, const expr::Value& inputs) const;

  expr::Value WithGivenValues(expr::Value github) const;

  const plan::Scenario& scenario_;
  expr::Value github_;
  expr::Value usual_payload_;  // For a trigger whose settings do not affect it.
  expr::Value vars_;
  expr::Value results_;
};

// Returns the value at a dotted path, such as "event.action".
expr::Value ValueAt(expr::Value root, std::string_view path);

}  // namespace muster::evaluate

#endif  // MUSTER_LIB_EVALUATE_CONTEXTS_H_
